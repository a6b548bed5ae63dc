"""Telling the kinds of dialog file apart, by their content."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from askew.core.errors import InputError
from askew.data.turns import column
from askew.storage.files import json_items, json_lines, open_text, top_level_keys

Layout = Literal["visdial", "table", "json list", "json lines", "json object"]
_ENTRY_KEYS = ("messages", "conversations", "question")


def layout_of(path: Path) -> Layout:
    with open_text(path) as text:
        head = text.read(1 << 20).lstrip("\ufeff \t\r\n")
    if not head:
        raise InputError(f"{path}: is empty")
    named_json = {".json", ".jsonl"}.intersection(suffix.lower() for suffix in path.suffixes)
    if head[0] == "[" and (named_json or head[1:].lstrip()[:1] in ("{", "]")):
        return "json list"
    if head[0] != "{":
        return "json lines" if named_json else "table"
    with suppress(ValueError, RecursionError):  # the usual JSON Lines, whose faults are then named by line
        if any(column(key) in _ENTRY_KEYS for key in json.loads(head.partition("\n")[0])):
            return "json lines"
    for key in top_level_keys(path):
        if key == "data":
            return "visdial"
        if column(key) in _ENTRY_KEYS:
            break
    return "json object" if head.splitlines()[0].strip() == "{" else "json lines"


def entries(path: Path, layout: Layout) -> Iterator[tuple[str, dict[str, Any]]]:
    """The objects of a JSON file, each with its place for messages."""
    if layout == "json lines":
        yield from ((f"{path}, line {number}", entry) for number, entry in json_lines(path))
        return
    for number, entry in enumerate(json_items(path, "item" if layout == "json list" else ""), 1):
        if not isinstance(entry, dict):
            raise InputError(f"{path}, entry {number}: expected a JSON object, not {json.dumps(entry)[:40]}")
        yield f"{path}, entry {number}", entry
