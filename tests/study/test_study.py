import csv
import json

import pytest

import askew
from conftest import ROOT, dialog, write_visdial

MODEL = """
from pathlib import Path

def score(queries, weak):
    with Path(__file__).with_name("asked.txt").open("a") as log:
        log.writelines(f"{weak} {q.image_id} {q.question}\\n" for q in queries)
    return [[1 + 3 * ((weak in q.question) == ("wet" in q.question)), 3, 0.5] for q in queries]
"""
STUDY = """
title = "Two <models>"
paths = { table = "table.json" }
data = { dialogs = "data.json" }

[models]
"A|one" = { model = "model.py:score", arguments = { weak = "carpet" } }
B = { model = "model.py:score", arguments = { weak = "hound" }, without = ["image"] }

[every_attack]
recipe = "textfooler"
synonyms = "${table}"
part_of_speech = "off"
validity = false
similarity = -1

[attacks]
Plain = {}
Wide = { attack_wrong = true, keep_best = true }
Grid = { similarity = [-1, 1], models = ["A|one"] }

[tables]
main = { kind = "accuracy", title = "Main", attacks = ["Plain", "Wide"], metrics = ["r@1", "mrr"] }
grid = { kind = "change", title = "Grid", attacks = ["Grid"] }
pairs = { kind = "versus", title = "Pairs", attacks = ["Plain"] }
"""


@pytest.fixture
def study(cli, tmp_path):
    write_visdial(tmp_path / "data.json", [dialog("is the rug new", "is the dog wet", image_id=n) for n in range(8)])
    (tmp_path / "model.py").write_text(MODEL)
    (tmp_path / "table.json").write_text(json.dumps({"rug": ["carpet"], "dog": ["hound"]}))

    def run(*options, text=STUDY):
        (tmp_path / "study.toml").write_text(text)
        return cli("study", tmp_path / "study.toml", "--out", tmp_path / "out", *options)

    return run


def table(folder, name):
    with (folder / f"tables/{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_study_makes_its_tables_with_both_ways_of_counting(study, tmp_path):
    assert study().status == 0
    rows = {(r["Attack"], r["Model"], r["Counting"]): r for r in table(tmp_path / "out", "main")}
    after = {key[1:]: row["R@1 after"] for key, row in rows.items() if key[0] == "Wide"}
    assert after == {
        ("A|one", "default"): "0.0",
        ("A|one", "paper's"): "0.0",
        ("B (blind)", "default"): "50.0",
        ("B (blind)", "paper's"): "100.0",
    }
    for model in ("A|one", "B (blind)"):  # the default counting of a wide run is that of a plain one
        assert rows["Wide", model, "default"] | {"Attack": "Plain"} == rows["Plain", model, "default"]
    assert [row["Successes"] for row in table(tmp_path / "out", "grid")] == ["8", "0"]
    assert table(tmp_path / "out", "pairs")[-1]["Verdict"] == "more than noise"
    assert (tmp_path / "out/plots/grid-flips-at-each-epsilon.svg").exists()
    assert "Two &lt;models&gt;" in (tmp_path / "out/report.html").read_text()


def test_a_study_resumes_and_asks_no_clean_round_twice(study, cli, tmp_path):
    assert "unfinished" in study("--only", "A|one", "--only", "Plain").err
    assert study().status == 0
    asked = (tmp_path / "asked.txt").read_text().splitlines()
    assert asked.count("carpet 7 is the rug new") == 1 and len(list(tmp_path.glob("out/runs/*/*"))) == 7
    before = [path.read_bytes() for path in sorted(tmp_path.glob("out/runs/*/*/records.jsonl"))]
    assert study().status == 0
    assert before == [path.read_bytes() for path in sorted(tmp_path.glob("out/runs/*/*/records.jsonl"))]
    changed = study(text=STUDY.replace("Plain = {}", "Plain = { budget = 3 }"))
    assert changed.status == 2 and "budget was null and is now 3" in changed.err

    moved = (tmp_path / "out").rename(tmp_path / "moved")
    for path in (moved / "report.html", moved / "tables/main.tex", tmp_path / "data.json"):
        path.unlink()
    assert cli("report", moved).status == 0 and (moved / "tables/main.tex").exists()


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("Plain = {}", "Plain = { simliarity = 1 }", "attack Plain: bad setting: simliarity"),
        ('models = ["A|one"]', 'models = ["C"]', "no model named 'C'"),
        ('attacks = ["Grid"]', 'attacks = ["Grit"]', "table grid: there is no attack named 'Grit'"),
        ("${table}", "${tabel}", "no path named 'tabel'"),
        ('B = { model = "model.py', 'B = { model = "other.py', "other.py"),
        ("[models]", "[models", "not valid TOML"),
        ("title =", 'extends = "study.toml"\ntitle =', "extends itself"),
        ("title =", "format = 2\ntitle =", "format"),
    ],
)
def test_a_slip_in_the_file_is_named_before_any_run(study, tmp_path, old, new, named):
    result = study(text=STUDY.replace(old, new, 1))
    assert result.status == 2 and named in result.err and not (tmp_path / "out").exists()


def test_the_papers_study_makes_every_table(cli, shared, tmp_path):
    """The shipped file, with the reference ranker in place of each model, on a few rounds."""
    (tmp_path / "study.toml").write_text(
        f'extends = "{ROOT}/studies/paper-small.toml"\n[every_attack]\nlimit = 4\n'
        '[attacks."BERT-Attack, all rounds"]\nlimit = 18\n[attacks."BERT-Attack, judged"]\nlimit = 18\n'
        "[attacks.History]\nlimit = 2\n"
        + "".join(f'[models.{name}]\nmodel = "{shared}/reference/ranker.py:score"\n' for name in ("MCA-I", "MCA-I-H"))
    )
    assert cli("study", tmp_path / "study.toml", "--out", tmp_path, "--only", "MCA-I", "--only", "MCA-I-H").status == 0
    names = [*(f"table-{n:02}" for n in range(1, 14)), *(f"figure-{n}" for n in range(2, 6)), "history-protects"]
    assert all(table(tmp_path, name) for name in names)


@pytest.mark.parametrize("file", sorted((ROOT / "studies").glob("*.toml")), ids=lambda path: path.name)
def test_the_shipped_files_can_be_read(cli, file, tmp_path):
    result = cli("study", file, "--out", tmp_path, "--dry-run")
    assert result.status == 0 and "No attack" in result.out


def test_the_baselines_match_the_reference_figures(shared, tmp_path):
    dialogs = askew.load(shared / "visdial/val.json")
    frequency = askew.load_model("askew.baselines:Frequency", arguments={"data": str(shared / "visdial/train.json.gz")})
    assert askew.evaluate(dialogs, frequency, out=tmp_path / "a").summary["before"]["r@1"] == pytest.approx(
        0.171, abs=1e-3
    )
    chance = askew.evaluate(dialogs, "askew.baselines:chance", out=tmp_path / "b")
    assert chance.summary["before"]["mean_rank"] == pytest.approx(50, abs=3)


def test_a_study_puts_one_suite_to_every_model(cli, tmp_path):
    (tmp_path / "data.csv").write_text("question,answer\nis the dog wet,yes\nis the cat dry,yes\n")
    (tmp_path / "models.py").write_text(
        "def steady(queries): return ['yes' for q in queries]\n"
        "def deafened(queries): return ['no' if q.question.isupper() else 'yes' for q in queries]\n"
    )
    (tmp_path / "study.toml").write_text(
        '[data]\ndialogs = "data.csv"\n[models]\nA = { model = "models.py:steady" }\n'
        'B = { model = "models.py:deafened" }\n[audits]\nCase = { families = ["case"] }\n'
    )
    assert cli("study", tmp_path / "study.toml", "--out", tmp_path / "out").status == 0
    runs = [askew.Run(tmp_path / f"out/runs/{name}/case") for name in "ab"]
    assert [run.summary["families"]["case"]["flipped"] for run in runs] == [0, 2]
    assert runs[0].info["fingerprints"]["suite"] == runs[1].info["fingerprints"]["suite"]
