import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

import askew
from conftest import RIGHT, dialog, write_visdial, wrong_on

DIALOGS = [dialog("big dog", "red hat", image_id=1), dialog("sunny", "small dog", image_id="b")]
TABLE = {"dog": ["pup"], "hat": ["cap"], "sunny": ["bright"]}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def test_a_round_that_raises_is_an_error_and_a_resume_retries_it(swap, tmp_path):
    broken, seen = ["cap"], []

    def model(queries):
        seen.extend(query.question for query in queries)
        if any(word in query.question for query in queries for word in broken):
            raise RuntimeError("out of memory")
        return wrong_on("pup", "cap")(queries)

    run = swap(DIALOGS, model, TABLE, out=tmp_path / "run")
    assert [record.outcome for record in run.records()] == ["success", "error", "held", "success"]
    assert run.summary["flips"]["any"]["of"] == 3 and "out of memory" in run.records()[1].error
    broken.clear()
    first_sitting = len(seen)
    run = swap(DIALOGS, model, TABLE, out=tmp_path / "run")
    assert [record.outcome for record in run.records()] == ["success", "success", "held", "success"]
    assert "big pup" not in seen[first_sitting:] and run.summary["calls"] == len(seen)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"budget": 5}, "budget was null and is now 5"),
        ({"tuning": {"similarity": 0.1}}, "similarity was"),
        ({"without": "image"}, "without was"),
        ({"table": {"dog": ["hound"]}}, "synonyms was"),
        ({"dialogs": [replace(DIALOGS[0], caption="other"), DIALOGS[1]]}, "the data's dialogs differ"),
        ({"model": wrong_on("big")}, "the model has changed, as it now gives dialog 1, round 1"),
    ],
)
def test_a_resume_after_a_change_is_refused_and_harms_nothing(swap, tmp_path, change, named):
    same = {"dialogs": DIALOGS, "model": wrong_on("pup"), "table": TABLE, "out": tmp_path / "run"}
    before = contents(swap(**same).path)
    with pytest.raises(askew.InputError, match=named):
        swap(**same | change)
    assert contents(tmp_path / "run") == before


@pytest.mark.parametrize("cut", [1, 40])
def test_a_torn_last_line_is_done_again_at_another_batch_size(swap, tmp_path, cut):
    run = swap(DIALOGS, wrong_on("pup"), TABLE, out=tmp_path / "run")
    whole, path = run.records(), run.path / "records.jsonl"
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:3])[:-cut])
    run = swap(DIALOGS, askew.load_model(wrong_on("pup"), batch_size=1), TABLE, out=tmp_path / "run")
    assert run.records() == whole and len([json.loads(line) for line in path.read_text().splitlines()]) == 4


@pytest.mark.parametrize(
    ("size", "batches"), [(32, [[0] * 3, [1] * 3]), (4, [[0] * 3, [1] * 3]), (2, [[0] * 2, [1] * 2])]
)
def test_a_model_gets_the_unedited_questions_a_dialog_at_a_time(swap, size, batches):
    calls = []

    def model(queries):
        calls.append([query.image_id for query in queries])
        return wrong_on("pup")(queries)

    dialogs = [dialog("is it wet", "is it dry", "is it hot", image_id=n) for n in range(2)]
    swap(dialogs, askew.load_model(model, batch_size=size), TABLE)
    assert [call for call in calls if len(call) > 1] == batches


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_command_resumes(tmp_path, stop, status):
    (tmp_path / "model.py").write_text(
        "import os, time\n"
        "def score(queries):\n"
        "    if queries[0].image_id == 3 and 'STOP' in os.environ:\n"
        "        os.kill(os.getpid(), int(os.environ['STOP'])); time.sleep(60)\n"
        "    return [[3, 1, 0] for _ in queries]\n"
    )
    write_visdial(tmp_path / "d.json", [dialog("a", "b", image_id=n) for n in range(5)])
    start = "import signal, askew.cli; signal.signal(signal.SIGINT, signal.default_int_handler); askew.cli.main()"
    command = [sys.executable, "-c", start, "eval", "d.json", "--model", "model.py:score", "--out", "run"]
    stopped = subprocess.run(["env", f"STOP={stop.value}", *command], cwd=tmp_path, capture_output=True, text=True)
    assert stopped.returncode == status and "Traceback" not in stopped.stderr
    assert len(askew.Run(tmp_path / "run").records()) == 6
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert len((tmp_path / "run/records.jsonl").read_text().splitlines()) == 10


def test_a_second_command_on_a_folder_is_refused(tmp_path):
    refusals = []

    def second_command(done, total):
        with pytest.raises(askew.InputError, match="another askew command") as refusal:
            askew.evaluate(DIALOGS, wrong_on("x"), out=tmp_path)
        refusals.append(refusal)

    assert len(askew.evaluate(DIALOGS, wrong_on("x"), out=tmp_path, progress=second_command).records()) == 4
    assert refusals


def test_somebody_elses_files_are_not_overwritten(tmp_path):
    (tmp_path / "summary.json").write_text("mine")
    with pytest.raises(askew.InputError, match=r"holds a summary\.json"):
        askew.evaluate(DIALOGS, wrong_on("x"), out=tmp_path)
    assert (tmp_path / "summary.json").read_text() == "mine"


def test_a_run_of_a_later_format_is_refused(tmp_path):
    (tmp_path / "run.json").write_text('{"format": 99}')
    with pytest.raises(askew.InputError, match="a newer askew"):
        askew.Run(tmp_path)


def test_the_folder_alone_makes_the_report(swap, cli, tmp_path):
    run = swap(DIALOGS, wrong_on("pup"), TABLE)
    moved = shutil.copytree(run.path, tmp_path / "moved", ignore=shutil.ignore_patterns("report.html", "summary.json"))
    assert cli("report", moved).status == 0
    assert (moved / "report.html").read_text() == run.report.read_text()


def test_a_sample_is_seeded_and_spread_over_dialogs(tmp_path):
    dialogs = [dialog(*"abcdefghij", image_id=n) for n in range(20)]

    def keys(name, **choice):
        return [
            r.key for r in askew.evaluate(dialogs, lambda q: [RIGHT] * len(q), out=tmp_path / name, **choice).records()
        ]

    assert keys("limit", limit=12) == [(n // 10, n % 10 + 1) for n in range(12)]
    assert keys("a", sample=12) == keys("b", sample=12) != keys("c", sample=12, seed=1)
    assert len({image_id for image_id, _ in keys("a", sample=12)}) > 5
