from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from askew.cli import terminal
from askew.core.catalogue import MODELS, Name


def import_(
    checkpoint: Annotated[Path, Argument(metavar="CHECKPOINT", help="As the authors' program saved it.")],
    arch: Annotated[Name, Option(help="Which of the ten it is.")],
    word_counts: Annotated[Path, Option(metavar="FILE", help="The very counts that it was trained with.")],
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    heads: Annotated[int | None, Option(min=1, help="Attention heads, if not the published number.")] = None,
    dictionary: Annotated[Path | None, Option(metavar="FILE", help="P2's dictionary scorer, to add to P1.")] = None,
) -> None:
    from askew.classic.importing import import_checkpoint

    config = import_checkpoint(checkpoint, arch, word_counts, out, heads, dictionary)
    terminal.say(f"{MODELS[arch].title}, {config.sizes.width} wide, with {config.sizes.words:,} words: {out}")
