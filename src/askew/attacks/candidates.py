"""The rewordings that a search may try in one round."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from askew.core.text import Rewording, Span, Utterance, words
from askew.english.stop_words import STOP_WORDS
from askew.rewording.constraints.words import Constraint
from askew.rewording.substitutes.source import Substitutes


class Word(NamedTuple):
    utterance: Utterance
    span: Span


def changeable_words(utterances: Sequence[Utterance], spare_stop_words: bool) -> list[Word]:
    return [
        Word(utterance, span)
        for utterance in utterances
        for span in words(utterance.text)
        if not (spare_stop_words and span.text.lower() in STOP_WORDS)
    ]


@dataclass
class Candidates:
    substitutes: Substitutes
    constraints: Sequence[Constraint]  # cheapest first
    merit: Callable[[Sequence[Rewording]], list[float]]  # the highest is tried first
    max_changed: float
    screened: dict[str, tuple[int, int]] = field(default_factory=dict)  # by constraint: seen and refused

    def of(self, word: Word, kept: Rewording | None = None) -> list[Rewording]:
        """Each admitted way to change the word, on top of the edits kept so far."""
        base = kept or Rewording(word.utterance)
        if len(base.edits) >= self.most_edits(word.utterance):
            return []
        edits = self.substitutes.edits(word.utterance, word.span)
        return self.screen([base.plus(edit) for edit in edits if not base.touches(edit.start, edit.end)])

    def most_edits(self, utterance: Utterance) -> int:
        return max(1, int(self.max_changed * len(words(utterance.text)) + 1e-9))

    def screen(self, rewordings: list[Rewording]) -> list[Rewording]:
        rewordings = list(dict.fromkeys(rewordings))
        for constraint in self.constraints:
            if not rewordings:
                return []
            admitted = [r for r, ok in zip(rewordings, constraint.admits(rewordings), strict=True) if ok]
            seen, refused = self.screened.get(constraint.name, (0, 0))
            self.screened[constraint.name] = (seen + len(rewordings), refused + len(rewordings) - len(admitted))
            rewordings = admitted
        return self.best_first(rewordings)

    def best_first(self, rewordings: list[Rewording]) -> list[Rewording]:
        merits = self.merit(rewordings)
        return [r for _, r in sorted(zip(merits, rewordings, strict=True), key=lambda m: (-m[0], m[1].text))]

    def allows(self, rewording: Rewording) -> bool:
        within_limit = len(rewording.edits) <= self.most_edits(rewording.original)
        return within_limit and all(constraint.admits([rewording])[0] for constraint in self.constraints)
