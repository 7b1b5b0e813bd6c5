"""What a run found."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from rooftile._records import Row, flat_rows
from rooftile.bench.config import Config, Status

PICKS = 5  # The short list whose regret is reported.


class Timing(NamedTuple):
    """One config on one problem."""

    config: Config
    status: Status
    """`timed`; `checked`, under the interpreter; `wrong`; `failed`; or `unreached`, within the budget."""
    time_us: float | None
    predicted_us: float
    reason: str
    """Why it is wrong or failed."""


class TimedProblem(Protocol):
    """A GEMM or an MoE layer. `str` describes it."""

    def cells(self) -> dict[str, object]:
        """Its columns in the table of timings."""


class ProblemResults(NamedTuple):
    """One problem's configs. Rooftile's picks come first, in their order."""

    problem: TimedProblem
    timings: Sequence[Timing]

    @property
    def best(self) -> Timing | None:
        """The fastest, if any was timed."""
        return _fastest(self.timings)

    def regret(self, top: int = 1) -> float | None:
        """How much slower than the fastest config the best of the first picks is, as a fraction.

        It is None if none of them was timed.
        """
        pick, best = _fastest(self.timings[:top]), self.best
        return pick.time_us / best.time_us - 1 if pick and best and pick.time_us and best.time_us else None

    def counts(self) -> Counter[str]:
        """The configs of each status."""
        return Counter(timing.status for timing in self.timings)


def _fastest(timings: Sequence[Timing]) -> Timing | None:
    timed = [(timing.time_us, place) for place, timing in enumerate(timings) if timing.time_us is not None]
    return timings[min(timed)[1]] if timed else None


def _percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{fraction:.1%}"


class Results(list[ProblemResults]):
    """In the order of the problems. `str` gives a table of their best configs and the picks' regret."""

    def rows(self) -> list[Row]:
        """A dict for each config of each problem, timed or not, as in `pandas.DataFrame(results.rows())`."""
        return flat_rows(
            problem.cells() | timing.config.cells() | dict(zip(timing._fields[1:], timing[1:], strict=True))
            for problem, timings in self
            for timing in timings
        )

    def __str__(self) -> str:
        lines = [("problem", "timed", "top-1 regret", f"top-{PICKS} regret", "best us", "best config")]
        for results in self:
            best = results.best
            lines.append(
                (
                    str(results.problem),
                    f"{results.counts()['timed']:,} of {len(results.timings):,}",
                    _percent(results.regret(1)),
                    _percent(results.regret(PICKS)),
                    f"{best.time_us:,.1f}" if best else "-",
                    str(best.config) if best else "-",
                )
            )
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join(
            "  ".join([first.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), last])
            for first, *figures, last in lines
        )
