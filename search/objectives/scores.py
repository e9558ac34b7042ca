"""What a search maximises."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clustering.errors import InputError
from clustering.methods import import_named
from clustering.scores import UNLABELLED, misplaced, score, work

TITLES = {"ari": "ARI", "work": "work saved", "cer": "CER"}
SURCHARGE = 0.25  # the steps that careful work adds for each misplaced glyph


class Score(NamedTuple):
    """A score of clusters against classes. Higher is better."""

    name: str
    function: Callable[[np.ndarray, np.ndarray], float]

    def __call__(self, classes: np.ndarray, clusters: np.ndarray) -> float:
        labelled = classes != UNLABELLED
        value = float(self.function(classes[labelled], clusters[labelled]))
        if not np.isfinite(value):
            raise ValueError(f"the score {self.name} gave {value}")
        return value


def _ari(classes: np.ndarray, clusters: np.ndarray) -> float:
    return score(classes, clusters).ari


def _work_saved(classes: np.ndarray, clusters: np.ndarray) -> float:
    """The share of steps saved, beside naming each glyph alone. So sets of any size compare."""
    return 1 - work(classes, clusters) / max(len(classes), 1)


def _careful_work_saved(classes: np.ndarray, clusters: np.ndarray) -> float:
    """Joining two different single letters saves as much work as it makes. Here it is a loss."""
    surcharge = SURCHARGE * misplaced(classes, clusters) / max(len(classes), 1)
    return _work_saved(classes, clusters) - surcharge


ARI, WORK = Score("ari", _ari), Score("work", _work_saved)
CAREFUL_WORK = Score("careful work", _careful_work_saved)


def load_score(name: str) -> Score:
    """A built-in score, or the `module:function` that the user named."""
    if ":" in name:
        if not callable(function := import_named(name, "score")):
            raise InputError(f"the score {name} is not a function")
        return Score(name, function)
    for known in (ARI, WORK):
        if name == known.name:
            return known
    raise InputError(f"no score {name!r}: choose ari, work, cer or module:function")


def title_of(name: str) -> str:
    """For tables and plots. Unlike `load_score`, this is safe for a name from a database."""
    return TITLES.get(name, name.rpartition(":")[2])
