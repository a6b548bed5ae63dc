"""A copy of a dialog file, in its own format, with only the questions changed."""

import csv
import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from askew.core.errors import InputError
from askew.data.cells import structured
from askew.data.chats import reword_questions
from askew.data.columns import Columns
from askew.data.json_rows import JsonFile
from askew.data.loading import read
from askew.data.roles import plain
from askew.data.row_photos import around_markers
from askew.data.settings import DataSettings
from askew.data.sources import open_file
from askew.data.table import TableFile
from askew.data.turns import write_rows
from askew.storage.files import json_items, replacing

Reword = Callable[[str], str]


def rewrite(source: Path, target: Path, reword: Reword, settings: DataSettings | None = None) -> None:
    """What is no text file, such as Parquet or a workbook, is copied as JSON Lines."""
    settings = settings or DataSettings()
    columns = Columns(settings.columns)
    opened = open_file(source, columns, settings.encoding, settings.sheet) if source.is_file() else None
    if not isinstance(opened, TableFile | JsonFile):
        if ".jsonl" not in target.suffixes:
            raise InputError(f"{source}: is copied as JSON Lines, so give an --out that ends in .jsonl")
        dialogs = read(source, settings)
        turns = (tuple(replace(turn, question=reword(turn.question)) for turn in dialog.turns) for dialog in dialogs)
        write_rows(target, [replace(dialog, turns=new) for dialog, new in zip(dialogs, turns, strict=True)])
        return
    with replacing(target) as file:
        if isinstance(opened, TableFile):
            _table(opened, columns, file, reword)
        elif opened.shape == "visdial":
            _visdial(source, opened.encoding, file, reword)
        else:
            _json(opened, columns, file, reword)


def _visdial(source: Path, encoding: str | None, file: TextIO, reword: Reword) -> None:
    header = {key: value for key in ("version", "split") if (value := next(json_items(source, key, encoding), None))}
    questions = next(json_items(source, "data.questions", encoding))
    index = {question: at for at, question in enumerate(questions)}
    file.write(json.dumps(header | {"data": {"dialogs": []}}).removesuffix("]}}"))
    for count, dialog in enumerate(json_items(source, "data.dialogs.item", encoding)):
        for turn in dialog["dialog"]:
            # A new entry, since other dialogs share the old one.
            question = reword(questions[turn["question"]])
            if question not in index:
                index[question] = len(questions)
                questions.append(question)
            turn["question"] = index[question]
        file.write("," * bool(count) + json.dumps(dialog))
    answers = next(json_items(source, "data.answers", encoding))
    file.write(f'], "questions": {json.dumps(questions)}, "answers": {json.dumps(answers)}}}}}\n')


def _reworded(cells: dict[str, Any], columns: Columns, reword: Reword) -> dict[str, Any]:
    columns.row("", cells)
    role = "messages" if "messages" in columns.roles and "question" not in columns.chosen else "question"
    changed = {}
    for name, cell in cells.items():
        if plain(name) not in columns.roles[role] or not cell:
            continue
        if role == "question":
            changed[name] = around_markers(cell, reword)
        else:
            reword_questions(messages := structured(cell), reword)
            changed[name] = json.dumps(messages, ensure_ascii=False) if isinstance(cell, str) else messages
    return cells | changed


def _table(table: TableFile, columns: Columns, file: TextIO, reword: Reword) -> None:
    writer = csv.writer(file, delimiter=table.delimiter)
    writer.writerow(table.header)
    roles = columns.roles_of(table.header)
    at = [plain(name) for name in table.header].index((roles.get("question") or roles["messages"])[0])
    for _, cells in table.cells():
        if at < len(cells) and cells[at].strip() and cells != table.header:
            cells[at] = _reworded({table.header[at]: cells[at]}, columns, reword)[table.header[at]]
        writer.writerow(cells)


def _json(source: JsonFile, columns: Columns, file: TextIO, reword: Reword) -> None:
    if source.shape in ("wrapped", "keyed"):
        document = next(json_items(source.path, "", source.encoding))
        for entry in document[source.key] if source.shape == "wrapped" else document.values():
            entry |= _reworded(entry, columns, reword)
        file.write(json.dumps(document, ensure_ascii=False) + "\n")
        return
    start, between, end = ("[\n", ",\n", "\n]\n") if source.shape == "list" else ("", "\n", "\n")
    file.write(start)
    for count, (_, entry) in enumerate(source.rows()):
        file.write(between * bool(count) + json.dumps(_reworded(entry, columns, reword), ensure_ascii=False))
    file.write(end)
