"""A JSON document of any size, read a value at a time.

The standard decoder reads each value. Unlike the streaming parsers in C, it takes what Python programs write (NaN, ids
of twenty digits), and refuses deep nesting and endless numbers without crashing.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

MAX_VALUE_CHARACTERS = 100_000_000  # a value may hold a photo in base64
MAX_MEMBERS = 5_000_000  # of a list or an object
CHUNK = 1 << 20
_MARGIN = 16  # a number, keyword or escape this near the buffer's end may be cut short

DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # NaN is how a data frame writes an empty cell
_TOKEN = re.compile(r"[^ \t\r\n\ufeff]")


class BadJson(ValueError):
    pass


def decoded(text: str) -> Any:
    """One whole value."""
    _check_size(text)
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise _bad(error) from error


def _bad(error: Exception) -> BadJson:
    if isinstance(error, json.JSONDecodeError):
        near = error.doc[error.pos : error.pos + 30].partition("\n")[0]
        return BadJson(f"not valid JSON ({error.msg.removesuffix(' at')} at {repr(near) if near else 'the end'})")
    return BadJson(
        f"not valid JSON ({'nested too deeply' if isinstance(error, RecursionError) else 'a number is too long'})"
    )


def _check_size(text: str) -> None:
    if len(text) > MAX_VALUE_CHARACTERS:
        raise BadJson(f"a JSON value is longer than the limit of {MAX_VALUE_CHARACTERS:,} characters")
    if len(text) > MAX_MEMBERS and text.count(",") > MAX_MEMBERS:
        raise BadJson(f"a JSON value has more than the limit of {MAX_MEMBERS:,} members")


class JsonStream:
    def __init__(self, text: TextIO) -> None:
        self._text, self._buffer, self._at, self._ended = text, "", 0, False

    def _read_more(self) -> None:
        """As much again as is unread, so that a long value is decoded only a few times."""
        unread = self._buffer[self._at :]
        _check_size(unread)
        more = self._text.read(min(max(CHUNK, len(unread)), MAX_VALUE_CHARACTERS + 1 - len(unread)))
        self._buffer, self._at, self._ended = unread + more, 0, not more

    def peek(self) -> str:
        """The first character of what comes next, or nothing at the end of the file."""
        blank = 0
        while not (token := _TOKEN.search(self._buffer, self._at)):
            blank, self._at = blank + len(self._buffer) - self._at, len(self._buffer)
            if self._ended:
                return ""
            if blank > MAX_VALUE_CHARACTERS:
                raise BadJson(f"a blank stretch is longer than the limit of {MAX_VALUE_CHARACTERS:,} characters")
            self._read_more()
        self._at = token.start()
        return token[0]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._at)
                if self._ended or end < len(self._buffer) - _MARGIN:
                    self._at = end
                    return value
            except json.JSONDecodeError as error:
                cut_short = error.pos >= len(self._buffer) - _MARGIN or error.msg.startswith("Unterminated")
                if self._ended or not cut_short:
                    raise _bad(error) from error
            except (ValueError, RecursionError) as error:
                raise _bad(error) from error
            self._read_more()

    def _take(self, expected: str) -> str:
        found = self.peek()
        if not found or found not in expected:
            raise _bad(json.JSONDecodeError(f"Expecting {' or '.join(map(repr, expected))}", self._buffer, self._at))
        self._at += 1
        return found

    def members(self) -> Iterator[str]:
        """Enter an object and give each key, or a list and give "item". The caller reads or skips each value."""
        closing = "]" if self._take("[{") == "[" else "}"
        if self.peek() == closing:
            self._take(closing)
            return
        for _ in range(MAX_MEMBERS):
            key = "item"
            if closing == "}":
                key = self.value() if self.peek() == '"' else self._take('"')
                self._take(":")
            yield key
            if self._take("," + closing) == closing:
                return
        raise BadJson(f"a JSON value has more than the limit of {MAX_MEMBERS:,} members")

    def skip(self) -> None:
        opening = self.peek()
        if opening not in ("[", "{"):
            self.value()
            return
        for _ in self.members():
            self.skip() if opening == "{" else self.value()

    def items(self, keys: Sequence[str]) -> Iterator[Any]:
        """The values that these keys lead to, from the value that comes next."""
        if not keys:
            yield self.value()
        elif self.peek() not in ("[", "{"):
            self.skip()
        else:
            for key in self.members():
                if key == keys[0]:
                    yield from self.items(keys[1:])
                else:
                    self.skip()

    def end(self) -> None:
        if self.peek():
            raise _bad(json.JSONDecodeError("Extra data", self._buffer, self._at))
