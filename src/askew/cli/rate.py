from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

import askew
from askew.cli import terminal

if TYPE_CHECKING:
    from askew.rating.store import Design, Study

app = Typer(no_args_is_help=True)

Runs = Annotated[list[Path], Argument(metavar="RUN...", help="Attack runs.")]
Out = Annotated[Path, Option(metavar="DIR", help="The study's folder. The same command takes it up again.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="The study's folder.")]
Items = Annotated[int, Option(min=1, help="Flips to draw.")]
PerItem = Annotated[int, Option(min=1, help="Raters a task.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")]
Host = Annotated[str, Option(help="The address to listen on.")]


def _study(out: Path, runs: list[Path], design: "Design") -> "Study":
    from askew.rating.store import Study

    return Study(out, [askew.Run(path) for path in runs], design)


def _serve(study: "Study", raters: int, host: str, port: int, lease: float) -> None:
    try:
        from askew.rating import server
    except ModuleNotFoundError as error:
        raise askew.InputError("serving needs the extra `rate`: pip install fastapi uvicorn") from error

    listener = server.listen(host, port)
    address = f"[{host}]" if ":" in host else host
    for name, token in study.links(raters).items():
        terminal.say(f"{name}: http://{address}:{listener.getsockname()[1]}/r/{token}")
    terminal.complain(f"Give each rater one link. Ctrl-C stops; `askew rate results {study.folder}` shows the results.")
    with suppress(KeyboardInterrupt):
        server.serve(study, listener, lease)


@app.command()
def serve(
    runs: Runs,
    out: Out,
    port: Port = 8765,
    host: Host = "127.0.0.1",
    raters: Annotated[int, Option(min=1, max=10_000, help="Links to print. Raise it later for more.")] = 6,
    items: Items = 100,
    per_item: PerItem = 3,
    seed: int = 0,
    lease: Annotated[float, Option(min=0.1, help="Seconds after which an open task goes to another rater.")] = 300,
) -> None:
    """Serve the tasks of a study, and print the raters' links."""
    from askew.rating.store import Design

    if raters < per_item:
        raise askew.InputError(f"--per-item {per_item} needs at least as many --raters")
    _serve(_study(out, runs, Design(items, per_item, seed)), raters, host, port, lease)


@app.command()
def review(runs: Runs, out: Out, port: Port = 8765, host: Host = "127.0.0.1") -> None:
    """Accept or reject each flip yourself. Writes DIR/rejected.jsonl, for --rejected."""
    from askew.rating.store import Design

    _serve(_study(out, runs, Design(None, 1, 0, review=True)), 1, host, port, lease=float("inf"))


@app.command()
def export(
    runs: Runs,
    out: Out,
    photo_url: Annotated[str | None, Option(metavar="URL", help="Where you will host DIR/mturk/photos.")] = None,
    items: Items = 100,
    per_item: PerItem = 3,
    seed: int = 0,
) -> None:
    """Write a study's task template and batches for Mechanical Turk."""
    from askew.rating import turk
    from askew.rating.store import Design

    for path in turk.export(_study(out, runs, Design(items, per_item, seed)), photo_url):
        terminal.say(str(path))


@app.command("import")
def import_results(
    files: Annotated[list[Path], Argument(metavar="RESULTS.csv...", help="As Mechanical Turk gives them.")], out: Out
) -> None:
    """Add Mechanical Turk's results to the study that they were exported from."""
    from askew.rating import turk
    from askew.rating.store import Study

    study = Study(out)
    for path in files:
        counts = turk.import_results(study, path)
        terminal.say(f"{path}: {', '.join(f'{count:,} {name}' for name, count in counts.items())}")


@app.command()
def results(
    folder: Folder,
    keep_failed: Annotated[bool, Option("--keep-failed", help="Count raters who failed the controls.")] = False,
) -> None:
    """Print a study's results, and write its results.json and report.html."""
    from askew.rating.results import results
    from askew.rating.store import Study
    from askew.rating.tables import headline, tables
    from askew.report.contents import Page
    from askew.report.writer import write_page
    from askew.storage.files import write_json

    found = results(Study(folder), keep_failed=keep_failed)
    write_json(folder / "results.json", found)
    write_page(folder / "report.html", Page("Human evaluation", headline(found), tables=tables(found)))
    terminal.show_tables(tables(found))
    terminal.say(headline(found), "bold")
    terminal.say(f"Report: {folder / 'report.html'}")
