"""The evidence on a change, as named numbers in stages of rising cost."""

import math
import re
from collections.abc import Callable, Sequence

from askew.core.settings import ENCODER
from askew.core.text import words
from askew.english import wordnet
from askew.english.forms import has_form, lemmas, readings
from askew.english.meanings import Relation
from askew.english.tagging import coarse, load_tagger
from askew.english.variants import plain_spelling
from askew.pretrained.encoder import load_encoder
from askew.pretrained.entailment import load_entailment
from askew.validity.changes import Change
from askew.validity.networks import Context, Fluency

Numbers = dict[str, float]  # a name starts with what it speaks to: meaning, form, fluency or entailment
_DEFINITE = re.compile(r"\b(the|his|her|their|its|these|those|'s)( \w+)? $", re.IGNORECASE)


class Evidence:
    def __init__(self, device: str) -> None:
        self._encoder = load_encoder(ENCODER, device)
        self._context, self.fluency, self._entailment = Context(device), Fluency(device), load_entailment(device)
        self.stages: list[Callable[[Sequence[Change]], list[Numbers]]] = [
            self._dictionary,
            self._in_context,
            self._entailed,
            self._fluent,
        ]

    def _dictionary(self, changes: Sequence[Change]) -> list[Numbers]:
        sentences = self._encoder.cosines([(change.before, change.after) for change in changes])
        alone = self._encoder.cosines([(change.word.text, change.substitute.text) for change in changes])
        return [
            from_dictionary(change)
            | {
                "form: other tag": _other_tag(change),
                "meaning: sentence cosine": sentence,
                "meaning: word cosine": word,
            }
            for change, sentence, word in zip(changes, sentences, alone, strict=True)
        ]

    def _in_context(self, changes: Sequence[Change]) -> list[Numbers]:
        names = ("meaning: BERT layer 0", "meaning: BERT layer 6", "meaning: BERT layer 11", "meaning: BERT, the rest")
        return [dict(zip(names, row, strict=True)) for row in self._context.cosines(changes)]

    def _entailed(self, changes: Sequence[Change]) -> list[Numbers]:
        rows = self._entailment.log_probabilities(
            [p for c in changes for p in ((c.before, c.after), (c.after, c.before))]
        )
        found = []
        for both in zip(rows[::2], rows[1::2], strict=True):
            forward, backward = (yes - math.log(math.exp(no) + math.exp(neither)) for no, yes, neither in both)
            found.append(
                {
                    "entailment: forward": forward,
                    "entailment: backward": backward,
                    "entailment: the weaker": min(forward, backward),
                    "entailment: contradiction": max(row[0] for row in both),
                }
            )
        return found

    def _fluent(self, changes: Sequence[Change]) -> list[Numbers]:
        texts = [text for c in changes for text in (c.after, c.before, c.substitute.text, c.word.text)]
        values = self.fluency.log_probabilities(texts)
        gains = [after - before for after, before in zip(values[::2], values[1::2], strict=True)]
        return [
            {"fluency: lost": min(sentence, 0), "fluency: gained": max(sentence, 0), "fluency: the word alone": word}
            for sentence, word in zip(gains[::2], gains[1::2], strict=True)
        ]


def _bases(word: str) -> set[str]:
    return {word, *(base for found in lemmas(word).values() for base in found)}


def _other_tag(change: Change) -> float:
    tagger = load_tagger()
    old, new = tagger.tag_before(change.before, change.word.end), tagger.tag_before(change.after, change.substitute.end)
    return float(
        coarse(old) != coarse(new) and plain_spelling(change.word.text) != plain_spelling(change.substitute.text)
    )


def from_dictionary(change: Change) -> Numbers:
    """What takes no network, and no tags but the original's."""
    word, substitute = change.word.text, change.substitute.text
    roles = readings(word.split()[-1], load_tagger().tag_before(change.before, change.word.end))
    kind = roles[0][0] if roles and wordnet.senses(word, roles[0][0]) else None
    respelt = plain_spelling(word) == plain_spelling(substitute)
    inflected = not respelt and bool(_bases(word) & _bases(substitute))
    # Two forms of one word share every sense, which says nothing about the edit.
    here, anywhere = (Relation(word, "" if inflected else substitute, of) for of in (kind, None))
    lead = {span.text.lower() for span in words(change.before[: change.word.start])}
    definite = kind == "NOUN" and bool(_DEFINITE.search(change.before[: change.word.start]))
    cut = max(4, min(len(word), len(substitute)) - 1)
    stem = word[:cut] == substitute[:cut]
    flags = {
        "meaning: respelt": respelt,
        "meaning: derived": stem and not (respelt or inflected or anywhere.synonym),  # "driver" and "drive"
        "meaning: stands elsewhere": substitute in {span.text.lower() for span in words(change.before)},
        "meaning: verb": kind == "VERB",
        "meaning: adjective": kind == "ADJ",
        "form: inflected": inflected,
        # Number is free in "any cats?", where there is no verb for it to agree with.
        "form: free number": inflected and kind == "NOUN" and not lead & {"is", "are", "a", "an", "many"},
        "form: other inflection": not respelt and not any(has_form(substitute, *role) for role in roles),
        "fluency: phrase": not respelt and len(words(substitute.replace("-", " "))) > 1,
        "fluency: unknown word": not (respelt or lemmas(substitute) or wordnet.senses(substitute)),
    }
    return {name: float(flag) for name, flag in flags.items()} | {
        "meaning: synonym": max(here.synonym, respelt),
        "meaning: synonym in any role": math.sqrt(max(anywhere.synonym, respelt)),
        "meaning: similar": here.similar,
        "meaning: stronger": math.sqrt(here.stronger) * (not here.synonym),
        "meaning: broader": math.sqrt(here.broader),
        # "The animal" can be the cow in view, but "any animals" asks about more than cows.
        "meaning: broader, of a thing in view": math.sqrt(here.broader) * definite,
        "meaning: of a thing in view": float(definite),
        "meaning: no relation": float(not (respelt or inflected or any(vars(anywhere).values()))),
        "meaning: narrower": math.sqrt(here.narrower),
        "meaning: sibling": math.sqrt(here.sibling),
    }
