"""Doing the same to every page, on all cores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple, TypeVar

from clustering.files.parallel import mapped

Result = TypeVar("Result")
# Called with results, their number and a title. It gives the results back as they come.
Progress = Callable[[Iterable[Any], int, str], AbstractContextManager[Iterable[Any]]]


class Work(NamedTuple):
    parallel: bool = True
    progress: Progress | None = None

    def each(
        self, function: Callable[[int], Result], pages: Sequence[int], title: str
    ) -> Iterator[Result]:
        with (
            mapped(function, pages, fork=self.parallel) as results,
            self.progress(results, len(pages), title)
            if self.progress
            else nullcontext(results) as shown,
        ):
            yield from shown


def spread(sizes: Sequence[int], enough: int) -> list[int]:
    """Indices from all over `sizes`, none of size 0, whose sizes add up to about `enough`."""
    present = [index for index, size in enumerate(sizes) if size]
    count = min(len(present), -(-enough * len(present) // max(sum(sizes), 1)))
    return [present[(2 * step + 1) * len(present) // (2 * count)] for step in range(count)]
