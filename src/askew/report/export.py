"""Tables as CSV, Markdown and LaTeX, and plots as SVG. In each, users' text stays text."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

from askew.core.text import printable, slug
from askew.report.plots import Plot
from askew.report.tables import Table
from askew.storage.files import replacing

_NUMBER = r"[-+]?\d[\d,]*(?:\.\d+)?"
_WITH_INTERVAL = re.compile(rf"({_NUMBER}) \[({_NUMBER}), ({_NUMBER})\]")
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "`": r"\textasciigrave{}"},
    **{"Δ": r"$\Delta$", "ε": r"$\varepsilon$", "α": r"$\alpha$", "→": r"$\rightarrow$", "×": r"$\times$"},
}


def export(folder: Path, tables: Sequence[Table], plots: Sequence[Plot]) -> None:
    files = {f"plots/{slug(plot.title.replace('ε', 'epsilon'))}.svg": plot.svg for plot in plots}
    for table in tables:
        for suffix, write in (("csv", as_csv), ("md", as_markdown), ("tex", as_latex)):
            files[f"tables/{slug(table.name or table.title)}.{suffix}"] = write(table)
    for name, text in files.items():
        with replacing(folder / name) as file:
            file.write(text)


def as_csv(table: Table) -> str:
    """A column of figures with intervals becomes three columns of numbers."""
    columns: list[list[str]] = []
    for name, *cells in zip(table.header, *table.rows, strict=True):
        matches = [_WITH_INTERVAL.fullmatch(cell) for cell in cells]
        columns.append([name, *(match[1] if match else cell for match, cell in zip(matches, cells, strict=True))])
        for group, end in ((2, "low"), (3, "high")) if any(matches) else ():
            columns.append([f"{name}: {end}", *(match[group] if match else "" for match in matches)])
    text = io.StringIO()
    csv.writer(text).writerows([map(_spreadsheet_cell, row) for row in zip(*columns, strict=True)])
    return "\ufeff" + text.getvalue()  # by which Excel knows UTF-8


def _spreadsheet_cell(text: str) -> str:
    if re.fullmatch(_NUMBER, text):
        return text.replace(",", "")
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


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
        r"% \usepackage{booktabs,adjustbox}",
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{plain(' '.join(filter(None, [table.title + '.', table.note])))}}}",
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
