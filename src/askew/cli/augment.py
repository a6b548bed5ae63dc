from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import askew
from askew.cli import terminal


def augment(
    source: Annotated[Path, Argument(metavar="RUN|DATA", help="An attack's run folder, or a dialog file.")],
    out: Annotated[Path, Option(metavar="FILE", help="For a run: JSON Lines. For a file: its own format.")],
    confidence: Annotated[float | None, Option(min=0.01, max=1, help="The least confidence of a valid edit.")] = None,
    share: Annotated[float, Option(min=0, max=1, help="For a file: the share of questions to reword.")] = 1,
    synonyms: Annotated[Path | None, Option(metavar="FILE", help="For a file: more substitutes.")] = None,
    rejected: Annotated[Path | None, Option(metavar="FILE", help="Edits never to use.")] = None,
    seed: int = 0,
) -> None:
    from askew.augment.rewordings import regression_set, reworded_copy
    from askew.core.settings import AttackSettings

    if source.is_dir():
        count = regression_set(askew.Run(source), out, confidence, rejected)
        terminal.say(f"{count:,} valid rewordings, for `askew eval`: {out}")
        return
    settings = AttackSettings.of(
        synonyms=synonyms, rejected=rejected, **({"confidence": confidence} if confidence else {})
    )
    with terminal.progress_bar("Questions", resumes=False) as progress:
        changed, total = reworded_copy(source, out, settings, share=share, seed=seed, progress=progress)
    terminal.say(f"{changed:,} of {total:,} questions are reworded: {out}")
