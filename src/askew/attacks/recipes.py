"""Recipes: which substitutes, constraints and search go together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from askew.attacks import search
from askew.attacks.candidates import Candidates, Word
from askew.attacks.constraints import Constraint, Grammar, PartOfSpeech
from askew.attacks.constraints.similarity import Similarity, load_encoder
from askew.attacks.oracle import Oracle
from askew.attacks.substitutes import Substitutes
from askew.attacks.substitutes.masked_lm import load_masked_lm
from askew.attacks.substitutes.neighbours import Neighbours
from askew.english.grammar import Agreement, LanguageTool
from askew.english.tagging import load_tagger
from askew.settings import AttackSettings
from askew.text import Rewording

# BERT-Attack's K (Li et al. 2020) and TextFooler's N (Jin et al. 2020).
CANDIDATES = {"bert-attack": 48, "textfooler": 50}


@dataclass(frozen=True)
class Recipe:
    settings: AttackSettings  # with the recipe's own choices filled in
    substitutes: Substitutes
    constraints: list[Constraint]
    similarity: Similarity
    merit: Callable[[Sequence[Rewording]], list[float]]
    search: Callable[[list[Word], Candidates, Oracle], Iterator[search.Attempt]]


def build_recipe(settings: AttackSettings, device: str) -> Recipe:
    """The attacks of Yu and Rieser's *Adversarial Robustness of Visual Dialog*, which differ only in substitutes."""
    count = settings.candidates or CANDIDATES[settings.recipe]
    settings = settings.model_copy(update={"candidates": count})
    substitutes: Substitutes = (
        Neighbours(settings.synonyms, count) if settings.synonyms else load_masked_lm(settings.masked_lm, count, device)
    )
    similarity = Similarity(load_encoder(settings.encoder, device), settings.similarity, settings.similarity_scale)
    constraints = [*_rule_constraints(settings), similarity]
    method = search.worst_single_edit if settings.target == "history" else search.greedy
    return Recipe(settings, substitutes, constraints, similarity, similarity.values, method)


def _rule_constraints(settings: AttackSettings) -> Iterator[Constraint]:
    if settings.part_of_speech != "off":
        yield PartOfSpeech(load_tagger(settings.tagger), settings.part_of_speech == "noun-verb")
    if settings.grammar == "embedded":
        yield Grammar(Agreement(load_tagger(settings.tagger)))
    elif settings.grammar != "off":
        yield Grammar(LanguageTool(settings.grammar))
