from collections import Counter

import numpy as np
import pytest

from clustering.scores import UNLABELLED, misplaced, work


@pytest.mark.parametrize("seed", range(20))
def test_misplaced_and_work_equal_a_plain_count(seed):
    random = np.random.default_rng(seed)
    classes, clusters = random.integers(UNLABELLED, 4, 3 * seed), random.integers(0, 7, 3 * seed)
    tallies = [Counter(classes[(clusters == each) & (classes >= 0)]) for each in range(7)]
    strays = sum(tally.total() - max(tally.values()) for tally in tallies if tally)
    assert misplaced(classes, clusters) == strays
    assert work(classes, clusters) == strays + sum(map(bool, tallies))
