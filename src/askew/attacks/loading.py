"""From the name of a recipe to the recipe."""

import inspect
from pathlib import Path

from askew.attacks.recipe import Recipe
from askew.attacks.recipes import BUILT_IN
from askew.attacks.search import WORST_SINGLE_EDIT
from askew.core.errors import InputError, describe
from askew.core.settings import AttackSettings
from askew.models.python import named_object
from askew.rewording.constraints.rejected import NotRejected
from askew.storage.cache import digest, file_digest
from askew.storage.fingerprints import code_digest


def require_recipe(settings: AttackSettings) -> None:
    """Refuse what can be refused before a model is loaded."""
    if settings.recipe in BUILT_IN:
        if fault := BUILT_IN[settings.recipe].fault(settings):
            raise InputError(f"bad setting: {fault}")
    elif ":" not in settings.recipe:
        raise InputError(f"bad setting: the recipe is {', '.join(BUILT_IN)} or file.py:name, not {settings.recipe!r}")


def load_recipe(settings: AttackSettings, own: Recipe | None, device: str) -> tuple[Recipe, str | None]:
    """Also gives a fingerprint if it is the user's own, whether named in the settings or given as `own`."""
    if own is None and settings.recipe in BUILT_IN:
        return BUILT_IN[settings.recipe].build(settings, device), None
    own, source = (own, None) if own else _from_file(settings.recipe)
    fingerprint = digest([source, *map(code_digest, (*own.transformations, *own.constraints, own.validator))])
    rejected = [NotRejected(settings.rejected)] if settings.rejected else []
    search = WORST_SINGLE_EDIT if settings.target == "history" else own.search
    return Recipe(own.transformations, [*rejected, *own.constraints], own.validator, search, own.defaults), fingerprint


def _from_file(name: str) -> tuple[Recipe, str | None]:
    """A recipe, a function without arguments that builds one, or a single transformation."""
    module, found = named_object(name, or_of=Recipe)
    if callable(found) and all(p.default is not p.empty for p in inspect.signature(found).parameters.values()):
        try:
            found = found()
        except Exception as error:  # a user's code may raise anything
            raise InputError(f"cannot load {name}: {describe(error)}") from error
        if not isinstance(found, Recipe):
            raise InputError(f"cannot load {name}: it returns {type(found).__name__}, not an askew.Recipe")
    source = file_digest(Path(module.__file__)) if module.__file__ else None
    return found if isinstance(found, Recipe) else Recipe([found]), source
