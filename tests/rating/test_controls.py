"""The controls, on the tasks that raters are really handed."""

from collections import Counter
from random import Random

import pytest
from raters import audit, careful, one_key, work

from askew.rating.controls import Score
from askew.rating.crowd import Entrance, open_to_crowd
from askew.rating.desk import Conflict, Desk
from askew.rating.results import results
from askew.rating.store import Design, Study
from askew.rating.tasks import KINDS, PASSING

TRIALS = 2000


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return audit(tmp_path_factory.mktemp("controls"), 110)


@pytest.fixture(scope="module", params=[100, 30])
def met(request, run, tmp_path_factory):
    """The tasks of a participant, and of each of six raters who take turns."""
    folder = tmp_path_factory.mktemp("study")
    study = Study(folder, [run], Design(request.param, 3, 0))
    done = {rater: [] for rater in study.links(6)}
    desk = Desk(study, 300)
    (folder / "consent.txt").write_text("Agreed.")
    token = Entrance(study, open_to_crowd(study, folder / "consent.txt", code="C"), 300).token("p", consents=True)
    participant = work(desk, study.rater(token), careful)
    while turn := {rater: tasks for rater in done if (tasks := work(desk, rater, careful, most=10))}:
        for rater, tasks in turn.items():
            done[rater] += tasks
    return [participant, *done.values()]


def fails(tasks, answer):
    return Score.of((task.item.control, task.kind, answer(task)) for task in tasks if task.item.control).failed


def share_failing(met, answer):
    controls = [[task for task in tasks if task.item.control] for tasks in met]
    return sum(fails(controls[trial % len(met)], answer) for trial in range(TRIALS)) / TRIALS


def test_every_rater_meets_eight_controls_of_each_kind(met):
    assert [Counter(t.item.control for t in tasks if t.item.control) for tasks in met] == [
        {"unedited": 8, "broken": 8}
    ] * 7


@pytest.mark.parametrize("key", range(1, 6))
def test_every_one_key_rater_fails(met, key):
    assert all(fails(tasks, one_key(key)) for tasks in met)


def test_random_raters_fail(met):
    random = Random(0)
    assert share_failing(met, lambda task: random.choice(list(KINDS[task.kind].choices))) >= 0.95


def test_raters_who_slip_once_in_twenty_pass(met):
    random = Random(0)

    def slipping(task):
        wrong = [value for value in KINDS[task.kind].choices if value not in PASSING[task.item.control, task.kind]]
        return random.choice(wrong) if random.random() < 1 / 20 else careful(task)

    assert share_failing(met, slipping) <= 0.05


def test_nobody_gets_a_task_without_its_photo_after_seeing_that_photo(met):
    for tasks in met:
        for at, task in enumerate(tasks):
            assert task.shows_photo or task.photo not in {t.photo for t in tasks[:at] if t.shows_photo}


@pytest.fixture
def small(run, tmp_path):
    study = Study(tmp_path, [run], Design(3, 1, 0))
    study.links(3)
    return study


@pytest.mark.parametrize("key", [1, 3])
def test_a_failed_raters_tasks_are_offered_again(small, cli, key):
    desk = Desk(small, 300)
    work(desk, "rater 1", one_key(key))
    work(desk, "rater 2", careful)
    assert results(small)["ratings"] == {"counted": 12, "wanted": 12, "after_seeing_the_photo": 0}
    assert results(small, keep_failed=True)["ratings"]["counted"] == 24
    assert desk.screen("rater 3").left == 0
    assert "1 of 2 raters" in cli("rate", "results", small.folder).out


def first_real_task(desk, rater):
    while (task := desk.screen(rater).task).item.control:
        desk.rate(rater, task.id, careful(task))
    return task


def test_a_late_answer_to_a_task_that_is_full_is_refused(small):
    desk = Desk(small, 0)
    task = first_real_task(desk, "rater 1")
    work(desk, "rater 2", careful)
    with pytest.raises(Conflict, match="not counted"):
        desk.rate("rater 1", task.id, 1)


def test_a_late_answer_to_a_task_that_nobody_took_counts(small):
    desk = Desk(small, 0)
    desk.rate("rater 1", first_real_task(desk, "rater 1").id, 1)
    assert results(small)["ratings"]["counted"] == 1


def test_a_failure_that_is_taken_back_overfills_no_task(small):
    desk, slips = Desk(small, 300), iter(range(4))
    done = work(desk, "rater 1", lambda t: 5 - careful(t) if t.item.control and next(slips, 9) < 3 else careful(t))
    last_control = next(task for task in reversed(done) if task.item.control)
    for task in reversed(done[done.index(last_control) :]):
        desk.undo("rater 1", task.id)
    desk.rate("rater 1", last_control.id, 5 - careful(last_control))
    work(desk, "rater 2", careful)
    desk.undo("rater 1", last_control.id)
    work(desk, "rater 1", careful)
    assert (results(small)["raters"]["rater 1"]["failed"], results(small)["ratings"]["counted"]) == (False, 12)
