"""The paper's two linguistic constraints: part of speech and grammar."""

from collections.abc import Sequence
from functools import lru_cache

from askew.core.dialog import Query
from askew.core.text import Rewording
from askew.english.grammar import Agreement, LanguageTool
from askew.english.tagging import Tagger, coarse


class PartOfSpeech:
    name = "part of speech"

    def __init__(self, tagger: Tagger, swap_noun_and_verb: bool) -> None:
        self._tagger, self._swap = tagger, swap_noun_and_verb

    def admits(self, rewordings: Sequence[Rewording], context: Query) -> list[bool]:
        return [self._keeps_tags(rewording) for rewording in rewordings]

    def _keeps_tags(self, rewording: Rewording) -> bool:
        before, after = rewording.sentences
        for edit, span in zip(rewording.edits, rewording.edited_spans(), strict=True):
            tags = {coarse(self._tagger.tag_before(before, edit.end)), coarse(self._tagger.tag_before(after, span.end))}
            if len(tags) > 1 and not (self._swap and tags == {"NOUN", "VERB"}):
                return False
        return True


class Grammar:
    name = "grammar"

    def __init__(self, checker: Agreement | LanguageTool) -> None:
        self._count = lru_cache(maxsize=50_000)(lambda sentence: len(checker.errors(sentence)))

    def admits(self, rewordings: Sequence[Rewording], context: Query) -> list[bool]:
        return [self._count(after) <= self._count(before) for before, after in (r.sentences for r in rewordings)]
