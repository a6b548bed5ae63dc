"""What run.json says of a run that is about to start."""

import platform
from collections.abc import Sequence
from importlib.metadata import version

from askew.core.dialog import Round
from askew.data.loading import describe_skipped
from askew.engine.asking import Asker
from askew.engine.evaluation import Description
from askew.grading.languages import language_warning
from askew.runs.info import FORMAT, Command, ModelInfo, RunInfo, RunSettings, Seconds

LIBRARIES = ("askew", "torch", "transformers", "sentence-transformers")  # whose versions a run records


def describe_run(
    command: Command,
    method: Description,
    rounds: Sequence[Round],
    asker: Asker,
    data: dict[str, str | None],
    skipped: list[str],
) -> RunInfo:
    """`data` holds the data's fingerprints, and `skipped` names its entries that were left out."""
    model, judge = asker.caller.model, None if asker.ranked else asker.judge.name
    notes = [describe_skipped(skipped) if skipped else None, language_warning(rounds, judge)]
    bare = sum(round_.dialog.image is None for round_ in rounds)
    if bare and model.needs_photo and "image" not in asker.setup.without:  # some benchmarks mix both kinds
        notes.append(f"Rounds without a photo, asked with their text alone: {bare:,}.")
    return RunInfo(
        format=FORMAT,
        command=command,
        model=ModelInfo(**{"name": model.name, "batch_size": model.batch_size, **model.details}),
        rounds=len(rounds),
        settings=RunSettings(**asker.setup.model_dump(mode="json"), judge=judge, **method.settings),
        files=method.files,
        fingerprints={
            "data": data,
            "model": {**model.settings, **(model.remote.settings if model.remote else {})},
            "judge": asker.judge.fingerprint,
            **method.fingerprints,
        },
        versions={"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}},
        warnings={},
        notes=[note for note in notes if note],
        stopped=None,
        seconds=Seconds(load=0, run=0),
        check_calls=0,
        skipped=skipped,
    )
