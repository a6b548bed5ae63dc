from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from askew.cli import terminal

NAMES = (
    "train, val, test, train-dense, val-dense, val-photos, train-features, val-features, test-features, "
    "word-counts or vectors. Default: val and val-dense."
)


def fetch(
    sources: Annotated[list[str] | None, Argument(metavar="[NAME]...", help=NAMES)] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the files go.")] = Path("data"),
    mirror: Annotated[str | None, Option(metavar="URL", help="A server with the same file names.")] = None,
) -> None:
    from askew.data import fetch

    names = {source: fetch.file_name(source) for source in sources or ["val", "val-dense"]}
    for source, name in names.items():
        with terminal.progress_bar(name, in_bytes=True) as progress:
            path = fetch.fetch(source, out, mirror=mirror, progress=progress)
        terminal.say(str(path))
