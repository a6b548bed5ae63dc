"""Recipes: which substitutes, constraints and search go together."""

from collections.abc import Iterator
from typing import Any

from askew.attacks import search
from askew.attacks.candidates import Candidates
from askew.core.dialog import Round
from askew.core.settings import AttackSettings
from askew.english.grammar import Agreement, LanguageTool
from askew.english.tagging import load_tagger
from askew.pretrained.encoder import load_encoder
from askew.rewording.constraints.dialog_fit import DialogFit
from askew.rewording.constraints.photo_fit import ImageText, PhotoFit
from askew.rewording.constraints.similarity import Similarity
from askew.rewording.constraints.validity import NotRejected, Validity
from askew.rewording.constraints.words import Constraint, Grammar, PartOfSpeech
from askew.rewording.substitutes.masked_lm import load_masked_lm
from askew.rewording.substitutes.neighbours import Neighbours
from askew.rewording.substitutes.pool import Pool
from askew.rewording.substitutes.source import Substitutes
from askew.validity.checker import load_checker

OWN_CHOICES: dict[str, dict[str, Any]] = {
    # As in Yu and Rieser, with K from Li et al. (2020) and N from Jin et al. (2020).
    "bert-attack": {"candidates": 48, "word_order": "importance", "part_of_speech": "same"},
    "textfooler": {"candidates": 50, "word_order": "importance", "part_of_speech": "same"},
    # So few edits are valid that trying them all costs less than probing. The check covers part of speech.
    "strict": {"candidates": 48, "word_order": "text", "part_of_speech": "off"},
}


class Recipe:
    def __init__(self, settings: AttackSettings, device: str) -> None:
        own = {name: value for name, value in OWN_CHOICES[settings.recipe].items() if getattr(settings, name) is None}
        if settings.target == "history" and "word_order" in own:
            own["word_order"] = "importance"  # only a few of the history's words are tried
        self.settings = settings = settings.model_copy(update=own)

        self._constraints = list(_rules(settings))
        self.substitutes = _substitutes(settings, device)
        self._encoder = load_encoder(settings.encoder, device)
        self.similarity = Similarity(self._encoder, settings.similarity, settings.similarity_scale)
        self._constraints.append(self.similarity)
        self.validity = Validity(load_checker(device), settings.confidence) if settings.validity else None
        self._image_text = ImageText(settings.photo_fit, device) if settings.photo_fit else None

        self._merit, self.search = self.similarity.values, search.greedy
        if settings.recipe == "strict" and self.validity:
            self._constraints.append(self.validity)
            self._merit, self.search = self.validity.confidences, search.singles_then_beam
        if settings.target == "history":
            self.search = search.worst_single_edit

    def candidates(self, round_: Round | None) -> Candidates:
        """For one round, or for a text on its own."""
        settings, constraints = self.settings, list(self._constraints)
        if round_ and settings.recipe == "strict":
            constraints.append(DialogFit(self._encoder, round_.query(["image"])))
        if round_ and round_.dialog.image and self._image_text:
            constraints.append(PhotoFit(self._image_text, settings.photo_margin, round_.dialog.image))
        return Candidates(self.substitutes, constraints, self._merit, settings.max_changed)


def _substitutes(settings: AttackSettings, device: str) -> Substitutes:
    assert settings.candidates
    neighbours = [Neighbours(settings.synonyms, settings.candidates)] if settings.synonyms else []
    if settings.recipe == "textfooler":
        return neighbours[0]
    masked_lm = load_masked_lm(settings.masked_lm, settings.candidates, device)
    return Pool([masked_lm, *neighbours], load_tagger(settings.tagger)) if settings.recipe == "strict" else masked_lm


def _rules(settings: AttackSettings) -> Iterator[Constraint]:
    if settings.rejected:
        yield NotRejected(settings.rejected)
    if settings.part_of_speech != "off":
        yield PartOfSpeech(load_tagger(settings.tagger), settings.part_of_speech == "noun-verb")
    if settings.grammar == "embedded":
        yield Grammar(Agreement(load_tagger(settings.tagger)))
    elif settings.grammar != "off":
        yield Grammar(LanguageTool(settings.grammar))
