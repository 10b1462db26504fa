"""`Rules`: the user's settings, opt-outs and decisions, in the form that the decoder applies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkdisc.collection.collection import Collection, Proposals
from linkdisc.collection.corpus import Role
from linkdisc.collection.decisions import keys_everywhere
from linkdisc.collection.folder_rules import FolderRules
from linkdisc.collection.ignore import Patterns
from linkdisc.index.usage import once_a_document
from linkdisc.linker.parts import PartRules
from linkdisc.linker.pins import Pins
from linkdisc.records import Decision
from linkdisc.runtime.arrays import DocIds, Floats, Keys, Mask, mix, pair_key
from linkdisc.runtime.tables import Counts, Tally

# A rejection counts against the same link elsewhere in full, and against its phrase and its target in part.
_WEIGHTS = (1.0, 0.25, 0.1)


def _views(phrase: Keys, target: DocIds) -> tuple[Keys, Keys, Keys]:
    """Return the three keys under which a decision is counted: phrase and target, phrase alone, and target alone."""
    return mix(phrase, target), phrase, mix(target, 0)


def _pages_with(source: DocIds, keys: Keys) -> Counts:
    """Count the distinct sources of each key."""
    return Counts.of(Tally.of(once_a_document(keys, source)))


@dataclass(frozen=True)
class Rules:
    """The threshold, the limits and the prohibitions that decide which proposals become suggestions."""

    min_score: float
    most_links: int | None
    no_source: Mask
    no_target: Mask
    """For each document, whether it may not make links, and whether it may not receive them."""
    no_phrase: Keys
    """The phrases that are never anchors."""
    rejected: Keys
    """A key for each rejected (source, phrase, target). A source one past the last document stands for any."""
    verdicts: list[tuple[Counts, Counts]]
    """The counts of acceptances and of rejections, under each of the three keys of `_views`."""
    folders: FolderRules
    parts: PartRules | None
    pins: Pins | None = None
    """The pinned phrases. Experiments leave them out, since they measure the ranker."""

    @classmethod
    def of(cls, collection: Collection, decisions: Sequence[Decision], min_score: float, learn: bool) -> "Rules":
        """Gather the rules of a collection. With `learn`, the decisions also rescore similar links."""
        settings, numbers, roles = collection.settings, collection.numbers if decisions else {}, collection.corpus.roles
        general = [item for item in decisions if item.verdict == "reject" and not item.source]
        no_target = roles & Role.NO_TARGET > 0
        no_target[[numbers[item.target] for item in general if item.target in numbers and not item.phrase]] = True
        if settings.never_targets:
            patterns = Patterns(settings.never_targets)
            no_target |= np.array([patterns.match_file(name) for name in collection.ids])
            no_target[[number for name in settings.never_targets for number in collection.resolver.named(name)]] = True
        phrases = [*settings.never_phrases, *(item.phrase for item in general if item.phrase and not item.target)]

        placed = [item for item in decisions if item.phrase and item.target in numbers]
        phrase = keys_everywhere([item.phrase or "" for item in placed], collection.languages)
        placed *= len(collection.languages.locales)
        source = np.array([numbers.get(item.source or "", len(roles) + bool(item.source)) for item in placed], np.int64)
        target = np.array([numbers[item.target or ""] for item in placed], np.int64)
        is_no = np.array([item.verdict == "reject" for item in placed], bool)
        rejected = mix(phrase, pair_key(source, target))[is_no]
        tallies = [
            (_pages_with(source[~is_no], key[~is_no]), _pages_with(source[is_no], key[is_no]))
            for key in _views(phrase, target)
        ]
        no_phrase, verdicts = keys_everywhere(phrases, collection.languages), tallies if learn and len(placed) else []
        no_source, folders = roles & Role.NO_SOURCE > 0, collection.folder_rules
        parts = PartRules.of(collection)
        return cls(min_score, settings.max_links, no_source, no_target, no_phrase, rejected, verdicts, folders, parts)

    @property
    def needs_phrases(self) -> bool:
        """Whether any rule depends on the anchor's phrase, so that the decoder must compute phrase keys."""
        return bool(len(self.no_phrase) or len(self.rejected) or self.verdicts)

    def forbids_pages(self, source: DocIds, target: DocIds) -> Mask:
        """Tell for each source and target whether a link between them is forbidden, whatever its anchor."""
        forbidden = self.no_source[source] | self.no_target[target] | self.folders.forbid(source, target)
        return forbidden | self.parts.forbid(source, target) if self.parts else forbidden

    def forbids(self, proposals: Proposals, phrase: Keys | None) -> Mask:
        """Tell for each proposal whether it is forbidden. `phrase` may be `None` unless `needs_phrases`."""
        forbidden = self.forbids_pages(proposals.source, proposals.target)
        if phrase is not None:
            forbidden |= np.isin(phrase, self.no_phrase)
            for source in (proposals.source, np.full(len(phrase), len(self.no_source))):
                forbidden |= np.isin(mix(phrase, pair_key(source, proposals.target)), self.rejected)
        return forbidden

    def rescored(self, proposals: Proposals, phrase: Keys) -> Floats:
        """Return each score with its odds multiplied by (1 + acceptances) / (1 + rejections) of similar links."""
        odds = np.ones(len(phrase), np.float32)
        for (yes, no), key, weight in zip(self.verdicts, _views(phrase, proposals.target), _WEIGHTS, strict=False):
            odds *= (1 + weight * yes[key][:, 0]) / (1 + weight * no[key][:, 0])
        return proposals.score * odds / (proposals.score * odds + 1 - proposals.score)
