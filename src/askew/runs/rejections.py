"""A run's rejected.jsonl: the rewordings that a review has found not to be the same question."""

from askew.core.errors import InputError
from askew.runs.folder import Run
from askew.storage.files import checked_text, json_lines

REJECTED = "rejected.jsonl"
Pair = tuple[str, str]  # the original text and the edited one


def read_rejections(run: Run) -> set[Pair]:
    path, found = run.path / REJECTED, set()
    for number, line in json_lines(path) if path.exists() else ():
        if not {"original", "edited"} <= set(line):
            raise InputError(f'{path}, line {number}: needs "original" and "edited"')
        if line.get("valid") is not True:
            original, edited = (checked_text(line[k], f'{path}, line {number}: "{k}"') for k in ("original", "edited"))
            found.add((original, edited))
    return found
