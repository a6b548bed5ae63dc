"""Rating and reviewing an audit, and where a review's rejections go."""

import json
import re
from collections import Counter

import pytest
from raters import WORDINGS, audit, careful, client, hosted, work

import askew
from askew.rating.desk import Desk
from askew.rating.pages.templates import task_html
from askew.rating.results import results
from askew.rating.store import Design, Study
from conftest import wrong_on

REVIEW = Design(None, 1, 0, review=True)


def review(study, rejects, undo=False):
    """Returns the last screen."""
    with hosted(study, float("inf")) as root, client() as http:
        link = f"{root}/r/{study.links(1)['rater 1']}"
        screen = http.post(f"{link}/next").json()
        while undo and screen["undo"]:
            screen = http.post(f"{link}/undo", json={"task": screen["undo"]}).json()
        while screen["task"]:
            value = 2 if re.search(rejects, study.tasks[screen["task"]].item.edited) else 1
            screen = http.post(f"{link}/rate", json={"task": screen["task"], "value": value}).json()
        return screen


@pytest.fixture
def run(tmp_path):
    """All four rounds flip with a typo, and round 0 with "please" too."""
    return audit(tmp_path, 4, flips=["todya", "please, is dog 0"])


def test_an_audits_flips_are_drawn_evenly_by_family(tmp_path):
    wordings = WORDINGS | {f"manner {n}": f"please, {n}, {{}}" for n in range(5)}
    run = audit(tmp_path, 8, wordings=wordings, flips=["please", "todya", "dog 1 wet?"])
    study = Study(tmp_path / "study", [run], Design(11, 1, 0))
    families = Counter(task.item.family for task in study.real_tasks if task.kind == "meaning")
    assert families == {"manner": 5, "typo": 5, "case": 1}
    assert {task.item.family for task in study.real_tasks if task.kind == "grammar"} == {"manner"}
    assert [t.item.original for t in study.real_tasks if t.item.family == "case"] == ["is dog 1 wet"] * 3


def test_results_are_by_family(run, cli, tmp_path):
    study = Study(tmp_path / "study", [run], Design(100, 1, 0))
    unfair = lambda task: task.item.edited in ("is dog 0 wet todya", "is dog 1 wet todya")  # noqa: E731
    work(Desk(study, 300), "rater 1", lambda task: 1 if unfair(task) else careful(task))
    found = results(study)
    assert {name: family["valid"]["mean"] for name, family in found["families"].items()} == {"manner": 1, "typo": 0.5}
    corrected = {name: family["corrected_flip_rate"] for name, family in found["runs"][0]["families"].items()}
    assert corrected == {"manner": 0.25, "typo": 0.5}
    assert found["runs"][0]["corrected_flip_rate"] == 3 / 4  # round 0 still has a real flip
    assert "Ratings by family" in cli("rate", "results", study.folder).out


def test_a_review_marks_the_edit(run, tmp_path):
    pages = [task_html(task, "") for task in Study(tmp_path / "review", [run], REVIEW).tasks.values()]
    assert sum("is dog 2 wet<ins> todya</ins>" in page for page in pages) == 1


def test_rejections_reach_the_runs_figures_and_the_last_screen(run, tmp_path):
    study, page = Study(tmp_path / "review", [run], REVIEW), run.report.read_text()
    ending = review(study, "[01] wet todya")["ending"]
    assert (run.summary["holding"]["flipped"], run.summary["families"]["typo"]["flipped"]) == (3, 2)
    assert run.report.read_text() != page
    assert "Accepted: 3. Rejected: 2." in ending
    assert "3 of 4 right answers flipped. Before any review it was 4 of 4." in ending
    assert results(Study(study.folder))["runs"][0]["corrected_flip_rate"] == 3 / 4


def test_a_review_keeps_other_rejections_through_an_undo(run, tmp_path):
    own = '{"edited": "is dog 3 wet todya",  "original": "is dog 3 wet", "note": "é"}\r\n\r\n'.encode()
    (run.path / "rejected.jsonl").write_bytes(own)
    first, second = (Study(tmp_path / name, [run], REVIEW) for name in ("first", "second"))
    review(first, "[23] wet todya")
    review(second, "1 wet todya")
    assert run.summary["holding"]["flipped"] == 1
    review(first, "nothing", undo=True)
    assert run.summary["holding"]["flipped"] == 2
    review(second, "nothing", undo=True)
    assert (run.path / "rejected.jsonl").read_bytes() == own


def test_a_rejected_attack_leaves_the_headline(swap, tmp_path):
    run = swap("is the dog wet", wrong_on("cow"), {"dog": ["cow"]})
    review(Study(tmp_path / "review", [run], REVIEW), "cow")
    assert run.summary["flips"]["any"]["count"] == 0


def test_a_study_draws_nothing_that_a_review_rejected(run, tmp_path):
    review(Study(tmp_path / "review", [run], REVIEW), "todya")
    assert {task.item.family for task in Study(tmp_path / "study", [run], Design(9, 1, 0)).real_tasks} == {"manner"}


@pytest.mark.parametrize("restarted", [True, False])
def test_a_review_of_an_unfinished_run_gets_its_later_flips(tmp_path, restarted):
    run = audit(tmp_path, 4, flips=["please, is dog 0", "please, is dog 3"])
    records = run.path / "records.jsonl"
    records.write_text(records.read_text().splitlines(keepends=True)[0])
    study = Study(tmp_path / "review", [run], REVIEW)
    with hosted(study, float("inf")) as root, client() as http:
        link = f"{root}/r/{study.links(1)['rater 1']}"
        http.post(f"{link}/rate", json={"task": http.post(f"{link}/next").json()["task"], "value": 1})
        run = audit(tmp_path, 4, flips=["please, is dog 0", "please, is dog 3"])
        if restarted:
            task = Desk(Study(study.folder, [run], REVIEW), 300).screen("rater 1").task
            assert task.item.edited == "please, is dog 3 wet"
        else:
            assert "dog 3" in http.post(f"{link}/next").json()["html"]
    found = results(Study(study.folder))
    assert (found["items"], found["ratings"]["counted"], found["runs"][0]["flip_rate"]) == (2, 1, 0.5)


def test_an_option_order_shows_its_choices_and_can_be_rejected(cli, tmp_path):
    turn = askew.Turn("What is wet?", "the dog", ("the dog", "the cat", "the rug"), multiple_choice=True)
    options = {"families": ["option-order"], "answers": "free"}
    run = askew.audit([askew.Dialog(1, "", (turn,))], lambda qs: ["A" for _ in qs], out=tmp_path / "run", **options)
    study = Study(tmp_path / "study", [run], Design(1, 1, 0))
    shown = {task.kind: task_html(task, "") for task in study.real_tasks}
    assert "What is wet?\nA. the dog\nB. the cat" in shown["meaning"]
    assert "<b>the dog</b>" in shown["label"]

    review(Study(tmp_path / "review", [run], REVIEW), ".")
    assert run.summary["holding"]["flipped"] == 0
    for folder in (tmp_path / "review", run.path):
        pruned = tmp_path / "pruned.jsonl"
        cli("rate", "prune", run.path / "suite.jsonl", "--rejected", folder / "rejected.jsonl", "--out", pruned)
        assert all("A. the dog" in json.loads(line)["edited"] for line in pruned.read_text().splitlines())


def test_pruning_keeps_every_other_line_of_a_suite(run, cli, tmp_path):
    review(Study(tmp_path / "review", [run], REVIEW), "[01] wet todya")
    suite = tmp_path / "suite.jsonl"
    added = '{ "askew_format": 1, "image_id": 0, "round_id": 1, "original": "is dog 0 wet", "edited": "wet, é?" }'
    lines = [*suite.read_text().splitlines(), "", added]
    suite.write_bytes("\r\n".join(lines).encode())
    said = cli("rate", "prune", suite, "--rejected", tmp_path / "review/rejected.jsonl", "--out", suite).out
    assert suite.read_bytes().decode().split("\r\n") == [line for line in lines if not re.search("[01] wet to", line)]
    assert "taken out: 2" in said
