"""A review's state: the answers so far, and which suggestion is next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from linkdisc.records import Decision, Suggestion
from linkdisc.text.phrases import Words


@dataclass(frozen=True)
class Answer:
    place: int
    decision: Decision | None = None
    link: Suggestion | None = None
    """The link to write."""


class Review:
    def __init__(self, suggestions: Sequence[Suggestion], language: str) -> None:
        self.suggestions = suggestions
        self.answers: list[Answer] = []
        words, spans = Words.of([link.sentence[1] for link in suggestions], language)
        self._phrases = words.keys(spans).tolist()

    def next_place(self) -> int | None:
        """The next suggestion that no answer has settled."""
        general = [
            (answer.place, answer.decision) for answer in self.answers if answer.decision and not answer.decision.source
        ]
        phrases = {self._phrases[place] for place, decision in general if decision.phrase}
        targets = {decision.target for _, decision in general}
        pairs = {(link.source, link.target) for link in self.accepted}
        for place in range(self.answers[-1].place + 1 if self.answers else 0, len(self.suggestions)):
            link = self.suggestions[place]
            if (
                self._phrases[place] not in phrases
                and link.target not in targets
                and (link.source, link.target) not in pairs
            ):
                return place
        return None

    def answer(self, place: int, key: str) -> bool:
        """Take one key as the answer to a suggestion; False if it means nothing there."""
        link = self.suggestions[place]
        phrase = link.sentence[1]
        picks = {str(number): other for number, other in enumerate(link.alternatives, 1)}
        rejections = {
            "n": Decision("reject", link.source, phrase, link.target),
            "p": Decision("reject", phrase=phrase),
            "t": Decision("reject", target=link.target),
        }
        if key in picks:
            link = replace(link, target=picks[key].target, section=None)
        if key == "y" or key in picks:
            self.answers.append(Answer(place, Decision("accept", link.source, phrase, link.target), link))
        elif key == "s" or key in rejections:
            self.answers.append(Answer(place, rejections.get(key)))
        elif key == "b":
            del self.answers[-1:]
        else:
            return False
        return True

    @property
    def accepted(self) -> list[Suggestion]:
        return [answer.link for answer in self.answers if answer.link]

    @property
    def decisions(self) -> list[Decision]:
        return [answer.decision for answer in self.answers if answer.decision]
