"""Where a JSON file has its rows: a line each, in a list, in a list under some key, or each under its own id."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from askew.core.errors import InputError
from askew.data.columns import Columns
from askew.data.roles import plain
from askew.storage.files import json_lines, open_text, quoted
from askew.storage.json_stream import JsonStream, decoded

Shape = Literal["lines", "objects", "list", "wrapped", "keyed", "visdial"]
_ROW_KEYS = ("question", "messages", "conversations")
_WRAPPERS = ("data", "questions", "annotations", "rows", "items", "examples", "samples", "records")


@dataclass(frozen=True)
class JsonFile:
    path: Path
    encoding: str | None
    shape: Shape
    key: str = ""  # of a wrapped list

    def rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        if self.shape == "lines":
            yield from ((f"{self.path}, line {n}", entry) for n, entry in json_lines(self.path, self.encoding))
            return
        with open_text(self.path, self.encoding) as text:
            for number, entry in enumerate(self._entries(JsonStream(text)), 1):
                if not isinstance(entry, dict):
                    raise InputError(f"{self.path}, entry {number}: expected a JSON object, not {quoted(entry)}")
                yield f"{self.path}, entry {number}", entry

    def _entries(self, stream: JsonStream) -> Iterator[Any]:
        if self.shape == "objects":
            while stream.peek():
                yield stream.value()
        elif self.shape == "keyed":
            for key in stream.members():
                yield {"id": key} | entry if isinstance(entry := stream.value(), dict) else entry
        else:
            yield from stream.items([self.key, "item"] if self.shape == "wrapped" else ["item"])
        stream.end()


def open_json(path: Path, head: str, columns: Columns, encoding: str | None) -> JsonFile | None:
    """None if the file, which starts with `head`, is no JSON."""
    named_json = {".json", ".jsonl"}.intersection(suffix.lower() for suffix in path.suffixes)
    if head[0] == "[" and (named_json or head[1:].lstrip()[:1] in ("{", "]")):
        return JsonFile(path, encoding, "list")
    if head[0] != "{":
        return JsonFile(path, encoding, "lines") if named_json else None
    first, _, rest = head.replace("\r", "\n").partition("\n")
    with suppress(ValueError):  # the usual JSON Lines, whose faults are then named by line
        if any(plain(key) in _ROW_KEYS for key in decoded(first)) or rest.lstrip().startswith("{"):
            return JsonFile(path, encoding, "lines")
    with open_text(path, encoding) as text:
        if found := _container(JsonStream(text), columns):
            return JsonFile(path, encoding, *found)
    return JsonFile(path, encoding, "objects" if first.strip() in ("{", "") or first.endswith(",") else "lines")


def _container(stream: JsonStream, columns: Columns) -> tuple[Shape, str] | None:
    """How the file's first object holds rows, or None if it is a row itself."""
    keyed = 0  # members that look like rows; a single one may yet prove to be part of a row
    for number, key in enumerate(stream.members()):
        if plain(key) in _ROW_KEYS or key in columns.chosen.values():
            return None
        if stream.peek() == "{" and key == "data":
            return "visdial", ""
        if stream.peek() == "{" and number == keyed:
            keyed += columns.fits(stream.value())
            if keyed == 2:
                break
        elif stream.peek() == "[":
            for at, _ in enumerate(stream.members()):
                entry = stream.value()
                first_object = at == 0 and isinstance(entry, dict) and key != "answers"
                if first_object and (key in _WRAPPERS or columns.fits(entry)):
                    return "wrapped", key
        else:
            stream.skip()
    return ("keyed", "") if keyed else None
