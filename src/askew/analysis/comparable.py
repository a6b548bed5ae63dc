"""Whether two runs were measured alike. Each function says why not, or gives None."""

from typing import Any

from askew.analysis.names import without_folders
from askew.analysis.results import Result
from askew.core.settings import AttackSettings

# All else may change how many flips an attack finds. These choose the rounds, describe the model under test, follow
# from it (`loss`), concern only answers that were not flipped, or are held against each other by `other_verdicts`.
MAY_DIFFER = frozenset(
    {"rounds", "limit", "sample", "seed", "data", "model", "without", "loss", "attack_wrong", "keep_best", "judge"}
)
_KINDS = {"eval": "an evaluation", "attack": "an attack", "audit": "an audit"}


def other_verdicts(first: Result, second: Result) -> str | None:
    """Nothing can be compared if "right" means something else in each."""
    if first.settings.answers != second.settings.answers:
        return f"one has --answers {first.settings.answers} and the other --answers {second.settings.answers}"
    if first.settings.answers == "ranked":
        return None
    names = first.settings.judge, second.settings.judge
    # The first release kept only the judge's name.
    versions = {run.info.fingerprints["judge"] for run in (first, second) if "judge" in run.info.fingerprints}
    if names[0] == names[1] and len(versions) < 2:
        return None
    one, other = (without_folders(str(name)) for name in names)
    judges = f"{one} and {other}" if one != other else f"two versions of {one}"
    return f"their replies were judged by {judges}; `askew grade` judges the stored replies of either again"


def other_rewordings(first: Result, second: Result) -> str | None:
    if first.info.command != second.info.command:
        return f"one is {_KINDS[first.info.command]} and the other {_KINDS[second.info.command]}"
    if first.is_audit and first.info.fingerprints.get("suite") != second.info.fingerprints.get("suite"):
        return "they were asked different suites; give both the same --suite and the same rounds"
    if first.is_attack:
        one, other = _strength(first), _strength(second)
        if names := [name for name in one | other if name not in MAY_DIFFER and one.get(name) != other.get(name)]:
            return f"one was attacked with another {', '.join(name.replace('_', ' ') for name in names)} setting"
    return None


def _strength(result: Result) -> dict[str, Any]:
    """A setting that is newer than the run counts as its default. A file counts by its content."""
    settings = AttackSettings().model_dump(mode="json") | result.settings.stored()
    for name, fingerprint in result.info.fingerprints.items():
        settings[name] = (settings.get(name), fingerprint) if fingerprint else settings.get(name)
    return settings
