"""Tables as CSV, Markdown and LaTeX, and plots as SVG. In each, users' text stays text."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from askew.core.text import printable, slug
from askew.report import spreadsheet
from askew.report.contents import Page
from askew.report.spreadsheet import NUMBER
from askew.report.tables import Table
from askew.runs.folder import Run
from askew.storage.files import replacing

_WITH_INTERVAL = re.compile(rf"({NUMBER}) \[({NUMBER}), ({NUMBER})\]")
# How the files of every release begin, which tells them from the user's own.
_LATEX_START = r"% \usepackage{booktabs,adjustbox}"
_SVG_START = '<svg xmlns="http://www.w3.org/2000/svg" role="img" fill="currentColor"'
_WORDINGS_START = "\ufeffimage_id,round_id,id,category,question,references,"
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "`": r"\textasciigrave{}"},
    **{"Δ": r"$\Delta$", "ε": r"$\varepsilon$", "α": r"$\alpha$", "→": r"$\rightarrow$", "×": r"$\times$"},
}


def export(folder: Path, page: Page, runs: Sequence[Run] = ()) -> None:
    """Each of the `runs` gets a table with a row for every wording."""
    for plot in (*page.opening_plots, *page.plots):
        with replacing(folder / f"plots/{slug(plot.title.replace('ε', 'epsilon'))}.svg") as file:
            file.write(plot.svg)
    for table in (table.applicable() for table in (*page.opening_tables, *page.tables)):
        name = f"tables/{slug(table.name or table.title)}"
        with replacing(folder / f"{name}.csv") as file:
            spreadsheet.write_table(file, table)
        for suffix, write in (("md", as_markdown), ("tex", as_latex)):
            with replacing(folder / f"{name}.{suffix}") as file:
                file.write(write(table))
    for number, run in enumerate(runs, 1):
        with replacing(folder / "tables" / (f"wordings-{number}.csv" if runs[1:] else "wordings.csv")) as file:
            spreadsheet.write_rows(file, run.table())


def exported(folder: Path) -> Iterator[Path]:
    """The files that earlier exports wrote there."""

    def beginning(pattern: str, start: str) -> list[Path]:
        found = []
        for path in filter(Path.is_file, sorted(folder.glob(pattern))):
            with path.open("rb") as file:
                found += [path] * (file.read(len(start.encode())) == start.encode())
        return found

    for table in beginning("tables/*.tex", _LATEX_START):
        yield from filter(Path.is_file, map(table.with_suffix, (".csv", ".md", ".tex")))
    yield from beginning("tables/wordings*.csv", _WORDINGS_START)
    yield from beginning("plots/*.svg", _SVG_START)


def as_markdown(table: Table) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*_|<>&~$#]|(?<=\])[(\[:]|:(?=//)", r"\\\g<0>", printable(text))

    rule = ["---" if column < table.labels else "---:" for column in range(len(table.header))]
    lines = [map(plain, table.header), rule, *(map(plain, row) for row in table.rows)]
    body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"**{plain(table.title)}**\n\n{body}" + (f"\n{plain(table.note)}\n" if table.note else "")


def as_latex(table: Table) -> str:
    """Needs the packages booktabs and adjustbox."""

    def plain(text: str) -> str:
        return "".join(_LATEX.get(character, character) for character in printable(text))

    def cell(text: str) -> str:
        if match := _WITH_INTERVAL.fullmatch(text):
            return rf"${match[1]}$ {{\scriptsize $[{match[2]}, {match[3]}]$}}"
        return plain(text)

    lines = [
        _LATEX_START,
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{plain(' '.join(filter(None, [table.title + '.', table.note])))}}}",
        rf"\label{{tab:{slug(table.name or table.title)}}}",
        r"\begin{adjustbox}{max width=\linewidth}",
        rf"\begin{{tabular}}{{{'l' * table.labels}{'r' * (len(table.header) - table.labels)}}}",
        r"\toprule",
        " & ".join(map(plain, table.header)) + r" \\",
        r"\midrule",
        *(" & ".join(map(cell, row)) + r" \\" for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{adjustbox}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"
