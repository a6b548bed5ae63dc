"""The order in which a rater meets tasks: those without photos first, with the controls among them."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from random import Random

from askew.rating.store import Study, Task


def participants_tasks(study: Study, rater: str, count: int, filled: Counter[str], hoped: Counter[str]) -> list[str]:
    """The controls, and the tasks that most need a rating. Where too few need one, the rest are spares.

    `filled` has the ratings that count or are being given, and `hoped` also those of people who may come back.
    """
    random, real = Random(f"{study.design.seed}/{rater}"), study.real_tasks
    by_need = sorted(random.sample(real, len(real)), key=lambda t: (filled[t.id] >= study.design.per_item, hoped[t.id]))
    chosen = [*by_need[: count - len(study.controls)], *study.controls]
    return [task.id for task in sorted(random.sample(chosen, len(chosen)), key=lambda task: task.shows_photo)]


def next_task(
    study: Study,
    rater: str,
    done: Collection[str],
    wanted: Sequence[Task],
    controls: Sequence[Task],
    taken: Counter[str],
    share: float,
) -> Task | None:
    """For a personal link, which goes on for as long as there is work. `share` of the tasks is likely to be its own."""
    # A photo stays hidden while this rater may still be needed for a task without it, should another give up.
    needed_blind = {task.photo for task in wanted if not task.shows_photo}
    free = [task for task in wanted if taken[task.id] < study.design.per_item]
    if study.design.review:
        return next(iter(free), None)
    if not free and not done:
        return None
    for with_photo in (False, True):
        work, checks = (
            [
                task
                for task in tasks
                if task.shows_photo == with_photo and not (with_photo and task.photo in needed_blind)
            ]
            for tasks in (free, controls)
        )
        if checks and (not work or _is_due(study, rater, checks[0], done, share)):
            return checks[0]
        if work:
            return min(work, key=lambda task: _chance(study, rater, task))
    return None


def _is_due(study: Study, rater: str, control: Task, done: Collection[str], share: float) -> bool:
    """Controls come close together at first, so that a careless rater shows early, and then further apart."""
    controls, real = (
        [task.id in done for task in tasks if task.shows_photo == control.shows_photo]
        for tasks in (study.controls, study.real_tasks)
    )
    place = (sum(controls) + _chance(study, rater, control)) / len(controls)
    return sum(real) >= int(place**2 * share * len(real))


def _chance(study: Study, rater: str, task: Task) -> float:
    """From 0 to 1, and the same after a restart."""
    text = f"{study.design.seed}/{rater}/{task.item_id}/{task.kind}"
    return int.from_bytes(hashlib.blake2b(text.encode()).digest()[:6]) / 2**48
