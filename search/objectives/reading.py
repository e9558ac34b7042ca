"""What a trial of the reading computes."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from clustering.books.typed_pages import TypedLines, reading_error
from clustering.methods.method import Parameters
from clustering.naming.reading.settings import ReadingSettings
from search.objectives.objective import Outcome, Report


@dataclass(frozen=True)
class ReadingProblem:
    """The mean, over the books, of the character error rate on their held-out typed pages."""

    books: Sequence[Sequence[TypedLines]]
    shipped_errors: Sequence[float]

    def __call__(self, parameters: Parameters, report: Report | None = None) -> Outcome:
        settings, rates = ReadingSettings.of(parameters), list[float]()
        for pages in self.books:
            if report and rates:
                # The books to come count with their shipped errors, so that all steps compare.
                report(fmean([*rates, *self.shipped_errors[len(rates) :]]))
            rates.append(reading_error(pages, settings).rate)
        return Outcome(fmean(rates), {"by_book": rates})
