import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from clustering.shapes.distances import nearest_within


@given(st.integers(0, 1000), st.integers(1, 900), st.integers(1, 400), st.floats(0.001, 2))
def test_every_neighbour_within_the_limit_is_found(seed, asked, known, limit):
    rng = np.random.default_rng(seed)
    centres = rng.normal(0, 0.4, (12, 6))
    queries, points = (rng.normal(rng.choice(centres, size), 0.05) for size in (asked, known))
    indices, distances = nearest_within(queries, points, 3, limit)

    truth = cdist(queries, points, "sqeuclidean")
    expected = np.sort(np.pad(truth, ((0, 0), (0, 3)), constant_values=np.inf))[:, :3]
    assert np.allclose(distances.clip(max=limit), expected.clip(max=limit))
    found = np.isfinite(distances)
    assert np.allclose(np.take_along_axis(truth, indices, 1)[found], distances[found])
