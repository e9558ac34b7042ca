"""Starting a search."""

from typing import TYPE_CHECKING

from search.settings import Settings
from search.workers.pool import Pool

if TYPE_CHECKING:
    from clustering.methods.params import Params


def run_search(settings: Settings) -> "Params":
    """Tune each method, write the results, and return the winner's parameters."""
    cpus, gpus = settings.cpus_per_trial, settings.gpus_per_trial
    with Pool(settings.address, settings.workers, cpus=cpus, gpus=gpus) as pool:
        from search.tuning import tune_methods  # slow, so an embedded Ray starts meanwhile

        return tune_methods(settings, pool)
