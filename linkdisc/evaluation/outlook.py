"""What is left to suggest in a collection as it stands, and how much of it an editor would accept."""

from dataclasses import dataclass

from linkdisc.runtime.arrays import Floats


@dataclass(frozen=True)
class Yield:
    """The suggestions from one score up. `good` is the sum of their scores: how many would be accepted."""

    min_score: float
    suggestions: int
    good: float

    @classmethod
    def of(cls, scores: Floats, min_score: float) -> "Yield":
        kept = scores[scores >= min_score]
        return cls(min_score, len(kept), float(kept.sum()))


@dataclass(frozen=True)
class Outlook:
    to_review: Yield
    to_apply: Yield
    """Those that are sure enough to be written without a review."""
    answers: int
    """The number of answers from reviews that the scores take into account."""
