from collections import Counter
from pathlib import Path
from statistics import median_low
from typing import Annotated

from typer import Option

import askew
from askew.cli import terminal
from askew.cli.options.data import DataOptions
from askew.cli.options.groups import grouped


@grouped
def prepare(
    data: DataOptions,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the dialogs with candidates, as JSON Lines.")
    ] = None,
    options: Annotated[int, Option(min=2, max=10_000, help="Candidate answers a round.")] = 100,
    seed: int = 0,
) -> None:
    from askew.augment.options import with_options
    from askew.data.photos import photo_faults
    from askew.data.turns import write_rows

    dialogs = data.load()
    _describe(dialogs)
    if faults := photo_faults(dialogs):
        for fault in faults[1:20]:
            terminal.complain(fault)
        raise askew.InputError(f"{faults[0]} (photos that cannot be used: {len(faults):,})")
    if out:
        if out.exists() and out.samefile(data.data):
            raise askew.InputError(f"--out would overwrite {out}")
        filled = with_options(dialogs, options, seed)
        write_rows(out, filled)
        sizes = [len(turn.options) for dialog in filled for turn in dialog.turns if turn.options]
        terminal.say(f"Candidates a round: {min(sizes)} to {max(sizes)}, usually {median_low(sizes)}. Written: {out}")


def _describe(dialogs: "list[askew.Dialog]") -> None:
    turns = [turn for dialog in dialogs for turn in dialog.turns[dialog.first_round - 1 :]]
    answers = Counter(turn.answer for turn in turns if turn.answer is not None)
    with_photo, with_caption = sum(bool(d.image) for d in dialogs), sum(bool(d.caption) for d in dialogs)
    terminal.say(f"Dialogs: {len(dialogs):,}; with a photo: {with_photo:,}; with a caption: {with_caption:,}")
    terminal.say(
        f"Turns: {len(turns):,}; with an answer: {answers.total():,}; "
        f"with several: {sum(bool(t.other_answers) for t in turns):,}; "
        f"with candidates: {sum(bool(t.options) for t in turns):,}"
    )
    if answers:
        common = ", ".join(f'"{answer[:40]}" ({count:,})' for answer, count in answers.most_common(5))
        terminal.say(f"Distinct answers: {len(answers):,}; most common: {common}")
    if turns:
        terminal.say(f'First turn: "{turns[0].question[:100]}" → "{(turns[0].answer or "")[:100]}"')
