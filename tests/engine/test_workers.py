"""Workers, a real Ray cluster on loopback, and the faults that a long run meets."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HOME

import askew
from askew.pretrained.encoder import load_encoder
from conftest import LAX, dialog, write_visdial, wrong_on

MODEL = """
import os, signal, sys, time, zlib
from pathlib import Path

HERE = Path(__file__).parent


def load():
    with (HERE / "loads.txt").open("a") as log:
        log.write(f"{os.getpid()}\\n")
    return score


def score(queries):
    for query in queries:
        if (HERE / f"die-{query.image_id}").exists():
            if not (HERE / "always").exists():
                (HERE / f"die-{query.image_id}").unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        while (HERE / f"wait-{query.image_id}").exists():
            time.sleep(0.05)
    if (ray := sys.modules.get("ray")) and ray.is_initialized():
        (HERE / f"node-{ray.get_runtime_context().get_node_id()}").touch()
    noise = ([zlib.crc32(f"{q.image_id}{q.question}{o}".encode()) % 97 for o in q.options] for q in queries)
    return [[yes + 30, no, maybe] for yes, no, maybe in noise]
"""
TABLE = {"rug": ["carpet", "mat"], "dog": ["hound", "puppy"], "clean": ["tidy", "neat"], "wet": ["damp"]}
DIALOGS = [dialog("is the rug clean", "is the dog wet", "is the wet rug clean", image_id=n) for n in range(12)]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model.py").write_text(MODEL)
    (tmp_path / "table.json").write_text(json.dumps(TABLE))
    write_visdial(tmp_path / "data.json", DIALOGS)
    return tmp_path


def attack(folder, name, **options):
    tuning = askew.Tuning(**LAX, word_order="random")
    settings = {"recipe": "textfooler", "synonyms": folder / "table.json", "tuning": tuning}
    return askew.attack(DIALOGS, f"{folder}/model.py:load", out=folder / name, **settings, **options)


def command(folder, *options):
    given = (folder / "data.json", "--model", f"{folder}/model.py:load", "--out", folder / "run", *options)
    return [sys.executable, "-m", "askew", "eval", *map(str, given)]


def by_round(run):
    return {record.key: record for record in run.records()}


def until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("waited a minute in vain")


def test_workers_give_the_same_records_though_one_is_killed(folder, caplog):
    alone = attack(folder, "alone")
    assert {"success", "held"} <= {record.outcome for record in alone.records()}
    (folder / "loads.txt").unlink()
    (folder / "die-7").touch()
    shared = attack(folder, "shared", workers=2)
    assert by_round(shared) == by_round(alone) and len(list(shared.record_lines())) == 36
    assert shared.summary["intervals"] == alone.summary["intervals"] and "A worker died" in caplog.text
    loads = (folder / "loads.txt").read_text().split()
    assert len(loads) == len(set(loads)) == 4  # the driver, two workers, and the one in place of the dead


def test_a_dialog_that_kills_every_worker_is_an_error_and_the_rest_goes_on(folder):
    for name in ("die-7", "always"):
        (folder / name).touch()
    run = askew.evaluate(DIALOGS, f"{folder}/model.py:load", out=folder / "run", workers=2)
    assert {record.image_id for record in run.records() if record.error} == {7} and len(run.records()) == 36


def test_a_closure_goes_to_workers_and_what_cannot_is_named(tmp_path):
    run = askew.evaluate(DIALOGS, lambda queries: [[3, 1, 0] for _ in queries], out=tmp_path / "a", workers=2)
    assert run.summary["before"]["r@1"] == 1
    database = sqlite3.connect(":memory:")
    with pytest.raises(askew.InputError, match="cannot be sent to workers"):
        askew.evaluate(DIALOGS, lambda queries: database, out=tmp_path / "b", workers=2)


def test_a_worker_that_drew_a_progress_bar_ends_without_a_warning(folder):
    with (folder / "model.py").open("a") as model:
        model.write("\nfrom tqdm import tqdm\n\nlist(tqdm(range(2)))\n")
    ended = subprocess.run(command(folder, "--workers", 2), capture_output=True, text=True)
    assert ended.returncode == 0 and "leaked" not in ended.stderr


def test_a_worker_whose_memory_grows_keeps_its_model(tmp_path):
    driver, held = os.getpid(), []

    def model(queries):
        if os.getpid() != driver and not held:
            held.append(b"x" * 400_000_000)
            time.sleep(1.1)  # loky looks once a second
        return [[3, 1, 0] for _ in queries]

    assert askew.evaluate(DIALOGS, model, out=tmp_path, workers=2).summary["outcomes"]["held"] == 36


def test_a_killed_driver_leaves_no_worker_and_loses_no_round(folder):
    (folder / "wait-9").touch()
    records = folder / "run/records.jsonl"
    with subprocess.Popen(command(folder, "--workers", 2)) as driver:
        until(lambda: records.exists() and records.read_text().count("\n") == 33)
        driver.send_signal(signal.SIGKILL)

    def alive(pid):
        return Path(f"/proc/{pid}").exists() and "zombie" not in Path(f"/proc/{pid}/status").read_text()

    until(lambda: not any(map(alive, (folder / "loads.txt").read_text().split())))
    (folder / "wait-9").unlink()
    kept = records.read_text()
    assert subprocess.run(command(folder)).returncode == 0
    assert records.read_text().startswith(kept) and len(by_round(askew.Run(folder / "run"))) == 36


def test_a_full_disk_is_named_and_the_run_resumes(folder):
    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (12000, 12000))  # room for the dialogs, not for the records

    result = subprocess.run(command(folder), preexec_fn=fill_up, capture_output=True, text=True)
    assert result.returncode == 2 and "records.jsonl: cannot be written" in result.stderr
    kept = by_round(askew.Run(folder / "run"))
    assert 0 < len(kept) < 36 and not (folder / "run/records.jsonl").read_text().endswith("\n")
    assert subprocess.run(command(folder)).returncode == 0
    run = askew.Run(folder / "run")
    assert len(list(run.record_lines())) == 36 and all(by_round(run)[key] == kept[key] for key in kept)


@pytest.mark.parametrize("damage", ["file", "values"])
def test_a_damaged_cache_changes_no_record(swap, tmp_path, monkeypatch, damage):
    def records(name):
        load_encoder.cache_clear()  # it holds the cache open
        return swap(DIALOGS, wrong_on("carpet"), TABLE, out=tmp_path / name).records()

    monkeypatch.setenv("ASKEW_CACHE", str(tmp_path / "whole"))
    expected = records("first")
    (tmp_path / "broken").mkdir()
    copy = tmp_path / "broken/results-1.sqlite"
    with (
        closing(sqlite3.connect(tmp_path / "whole/results-1.sqlite")) as whole,
        closing(sqlite3.connect(copy)) as broken,
    ):
        whole.backup(broken)
        assert broken.execute("UPDATE results SET value = '0.\x01'").rowcount
        broken.commit()
    if damage == "file":
        copy.write_bytes(copy.read_bytes()[:100] + b"\xff" * 9000)
    monkeypatch.setenv("ASKEW_CACHE", str(tmp_path / "broken"))
    assert records("second") == expected
    load_encoder.cache_clear()


@pytest.fixture
def cluster(monkeypatch):
    """Two nodes of this test's own, each with a core."""
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # makes Ray keep to loopback
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    import ray
    from ray.cluster_utils import Cluster

    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as short:  # for its sockets' names
        # Without this file, Ray's head asks the cloud providers' metadata addresses where it is, statistics or not.
        Path(short, "ray_bootstrap_config.yaml").write_text("{}")
        monkeypatch.setenv("HF_HOME", HF_HOME)
        monkeypatch.setenv("HOME", short)
        monkeypatch.setenv("RAY_TMPDIR", short)
        nodes = Cluster()
        node = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}
        nodes.add_node(**node, include_dashboard=False)
        nodes.add_node(**node)
        yield nodes.address
        ray.shutdown()
        nodes.shutdown()


def test_a_ray_cluster_gives_the_same_records_though_a_worker_is_killed(folder, cluster, caplog):
    (folder / "die-7").touch()
    shared = attack(folder, "shared", ray=cluster)
    assert len(list(folder.glob("node-*"))) == 2 and "A worker died" in caplog.text
    assert by_round(shared) == by_round(attack(folder, "alone"))
    with pytest.raises(askew.InputError, match="2 CPUs, too few for 3 workers"):
        attack(folder, "more", ray=cluster, workers=3)
