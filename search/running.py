"""Starting a search."""

from typing import TYPE_CHECKING

from search.data.options import CER
from search.settings import Settings
from search.workers.pool import Pool

if TYPE_CHECKING:
    from clustering.methods.params import Params


def run_search(settings: Settings) -> "Params":
    """Tune each method or the reading, write the results, and return the winner's parameters."""
    cpus, gpus = settings.cpus_per_trial, settings.gpus_per_trial
    with Pool(settings.address, settings.workers, cpus=cpus, gpus=gpus) as pool:
        # These imports are slow, so an embedded Ray starts meanwhile.
        if settings.score == CER:
            from search.reading import tune_reading

            return tune_reading(settings, pool)
        from search.tuning import tune_methods

        return tune_methods(settings, pool)
