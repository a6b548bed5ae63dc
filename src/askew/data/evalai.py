"""The ranks file of the VisDial challenge on EvalAI."""

import json
from collections.abc import Iterable
from pathlib import Path

from askew.core.dialog import RoundKey
from askew.core.errors import InputError
from askew.storage.files import json_items, replacing


def write_ranks(path: Path, rounds: Iterable[tuple[RoundKey, list[int]]]) -> None:
    with replacing(path) as file:
        file.write("[")
        for count, ((image_id, round_id), ranks) in enumerate(rounds):
            entry = {"image_id": image_id, "round_id": round_id, "ranks": ranks}
            file.write(("," if count else "") + "\n" + json.dumps(entry))
        file.write("\n]\n")


def read_ranks(path: Path) -> dict[RoundKey, list[int]]:
    found = {}
    for position, entry in enumerate(json_items(path, "item"), 1):
        try:
            ranks = [int(rank) for rank in entry["ranks"]]
            found[entry["image_id"], int(entry["round_id"])] = ranks
        except (KeyError, TypeError, ValueError):
            raise InputError(f'{path}: entry {position} needs "image_id", "round_id" and a list of "ranks"') from None
        if sorted(ranks) != list(range(1, len(ranks) + 1)):
            raise InputError(f"{path}: the ranks of entry {position} are not the numbers 1 to {len(ranks)}, each once")
    if not found:
        raise InputError(f"{path}: holds no ranks")
    return found
