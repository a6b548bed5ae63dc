"""Taking rejected rewordings out of a suite file, which people may have edited."""

from pathlib import Path
from typing import Any
from unicodedata import normalize

from askew.core.errors import InputError
from askew.storage.files import checked_text, json_lines, raw_lines, replacing


def prune(suite: Path, rejected: Path, out: Path) -> tuple[int, int]:
    """Every other line stays as it is. Returns how many rewordings were taken out, and how many are left."""
    if out.resolve() == rejected.resolve():
        raise InputError(f"--out would replace the rejections in {rejected}; choose another file")
    unwanted = {_pair(line, rejected, n) for n, line in json_lines(rejected) if line.get("valid") is not True}
    goes = {}
    for number, line in json_lines(suite):
        if "askew_format" not in line:
            raise InputError(
                f'{suite}, line {number}: lacks "askew_format"; a suite is a file such as `askew reword` writes'
            )
        goes[number] = _pair(line, suite, number) in unwanted
    kept = [line for number, line in raw_lines(suite) if not goes.get(number)]
    with replacing(out) as file:
        file.writelines(kept)
    return sum(goes.values()), len(goes) - sum(goes.values())


def _pair(line: dict[str, Any], path: Path, number: int) -> tuple[str, ...]:
    texts = (checked_text(line.get(key), f'{path}, line {number}: "{key}"') for key in ("original", "edited"))
    return tuple(normalize("NFC", text) for text in texts)
