"""A copy of a dialog file, in its own format, with only the questions changed."""

import csv
import json
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

from askew.data.chats import messages_of, reword_questions
from askew.data.layout import Layout, entries, layout_of
from askew.data.table import open_table
from askew.data.turns import column
from askew.storage.files import json_items, replacing

Reword = Callable[[str], str]


def rewrite(source: Path, target: Path, reword: Reword) -> None:
    layout = layout_of(source)
    with replacing(target) as file:
        if layout == "visdial":
            _visdial(source, file, reword)
        elif layout == "table":
            _table(source, file, reword)
        else:
            _json(source, layout, file, reword)


def _visdial(source: Path, file: TextIO, reword: Reword) -> None:
    header = {key: value for key in ("version", "split") if (value := next(json_items(source, key), None))}
    questions = next(json_items(source, "data.questions"))
    index = {question: at for at, question in enumerate(questions)}
    file.write(json.dumps(header | {"data": {"dialogs": []}}).removesuffix("]}}"))
    for count, dialog in enumerate(json_items(source, "data.dialogs.item")):
        for turn in dialog["dialog"]:
            # A new entry, since other dialogs share the old one.
            question = reword(questions[turn["question"]])
            if question not in index:
                index[question] = len(questions)
                questions.append(question)
            turn["question"] = index[question]
        file.write("," * bool(count) + json.dumps(dialog))
    answers = next(json_items(source, "data.answers"))
    file.write(f'], "questions": {json.dumps(questions)}, "answers": {json.dumps(answers)}}}}}\n')


def _table(source: Path, file: TextIO, reword: Reword) -> None:
    table = open_table(source)
    at = [column(name) for name in table.header].index("question")
    writer = csv.writer(file, delimiter=table.delimiter)
    writer.writerow(table.header)
    for _, cells in table.cells():
        if at < len(cells) and cells[at].strip() and cells != table.header:
            cells[at] = reword(cells[at])
        writer.writerow(cells)


def _json(source: Path, layout: Layout, file: TextIO, reword: Reword) -> None:
    start, between, end = ("[\n", ",\n", "\n]\n") if layout == "json list" else ("", "\n", "\n")
    file.write(start)
    for count, (_, entry) in enumerate(entries(source, layout)):
        if messages_of(entry) is not None:
            reword_questions(entry, reword)
        entry |= {key: reword(text) for key, text in entry.items() if column(key) == "question"}
        file.write(between * bool(count) + json.dumps(entry, ensure_ascii=False))
    file.write(end)
