import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import askew
from askew.cli import terminal

CHUNK = 128  # edits between two steps of the progress bar


def check(
    edits: Annotated[Path, Argument(metavar="EDITS.jsonl", help='Lines of {"original", "edited"}.')],
    out: Annotated[Path, Option(metavar="FILE", help='Each line again, with "valid", "confidence" and "reason".')],
    confidence: Annotated[float | None, Option(help="The least confidence of a valid edit.")] = None,
) -> None:
    from askew.storage.files import checked_text, json_lines, replacing

    lines, pairs = [], []
    for number, line in json_lines(edits):
        original, edited = (checked_text(line.get(k), f'{edits}, line {number}: "{k}"') for k in ("original", "edited"))
        lines.append(line)
        pairs.append((original, edited))
    valid = 0
    with replacing(out) as file, terminal.progress_bar("Edits") as progress:
        for start in range(0, len(pairs), CHUNK):
            progress(start, len(pairs))
            for at, judgement in enumerate(askew.check(pairs[start : start + CHUNK], confidence=confidence), start):
                file.write(json.dumps(lines[at] | judgement.model_dump()) + "\n")
                valid += judgement.valid
    terminal.say(f"{valid:,} of {len(lines):,} edits are valid: {out}")
