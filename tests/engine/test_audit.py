"""The audit's engine, on suites that each test writes itself."""

import json
import sys
import threading
from collections import Counter
from dataclasses import replace
from http.server import BaseHTTPRequestHandler

import pytest

import askew
from conftest import RIGHT, dialog, only, reply, serving, wrong_on

WORDINGS = {"manner": "please, {}", "typo": "{} todya", "case": "{}?"}


def write_suite(path, dialogs, wordings=WORDINGS):
    lines = [
        {"askew_format": 1, "image_id": d.image_id, "round_id": number, "family": family, "rule": "mine"}
        | {"original": turn.question, "edited": pattern.format(turn.question)}
        for d in dialogs
        for number, turn in enumerate(d.turns, 1)
        for family, pattern in wordings.items()
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


@pytest.fixture
def audit(tmp_path):
    def run(model, dialogs=None, *, out="run", wordings=WORDINGS, **options):
        dialogs = dialogs or [dialog("is the dog wet")]
        suite = write_suite(tmp_path / "suite.jsonl", dialogs, wordings)
        return askew.audit(dialogs, model, out=tmp_path / out, suite=suite, **options)

    return run


def many(count):
    return [dialog(f"is dog {n} wet", f"is cat {n} dry", image_id=n) for n in range(count)]


def saying(answer):
    return lambda queries: [answer(query.question) for query in queries]


def verdicts(run):
    return {variant.family: variant.right for variant in only(run).variants}


@pytest.mark.parametrize("answers", ["ranked", "free", "consistent"])
def test_a_flip_is_found_with_every_kind_of_answer(audit, answers):
    model = wrong_on("todya") if answers == "ranked" else saying(lambda q: "No." if "todya" in q else "Yes.")
    assert verdicts(audit(model, answers=answers)) == {"manner": True, "typo": False, "case": True}


def test_a_flipped_round_holds_its_first_flip(audit):
    run = audit(wrong_on("todya"))
    record = only(run)
    text = run.dialogs()[1].rewording(record).text
    assert (record.outcome, text, record.answer_after) == ("success", "is the dog wet todya", "no")


def test_a_wrong_round_is_asked_in_every_wording(audit):
    run = audit(saying(lambda q: "yes" if "please" in q else "no"), answers="free")
    assert (only(run).outcome, verdicts(run)) == ("already_wrong", {"manner": True, "typo": False, "case": False})


def test_an_option_that_says_the_same_is_no_flip(audit):
    dialogs = [askew.Dialog(1, "", (askew.Turn("is the dog wet", "yes", ("yes", "yeah", "no")),))]
    assert only(audit(wrong_on("todya"), dialogs)).outcome == "held"


def test_a_refusal_is_no_flip_and_no_right_answer(audit):
    run = audit(saying(lambda q: "I cannot help with that." if "todya" in q else "yes"), answers="free")
    assert {v.family: v.doubt for v in only(run).variants if v.right is not True} == {"typo": "refused"}


def test_a_model_that_ignores_wording_has_no_flips_and_a_warning(audit):
    run = audit(lambda queries: [RIGHT for _ in queries], many(3))
    assert run.summary["outcomes"]["held"] == 6
    assert "ignores its input" in " ".join(run.summary["warnings"])


def test_a_failing_round_is_an_error_and_the_others_go_on(audit):
    run = audit(lambda queries: [RIGHT if "cat 0" not in q.question else 1 / 0 for q in queries], many(2))
    assert [record.outcome for record in run.records()] == ["held", "error", "held", "held"]


def test_an_interrupted_audit_resumes_to_the_same_records(audit):
    def interrupt(done, _):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        audit(wrong_on("please, is cat"), many(4), progress=interrupt)
    resumed, whole = (audit(wrong_on("please, is cat"), many(4), out=out) for out in ("run", "whole"))
    assert resumed.records() == whole.records()


def test_two_workers_give_the_same_records(audit):
    def model(queries):
        return [[1, 3, 0] if "please, is cat" in query.question else [3, 1, 0] for query in queries]

    runs = audit(model, many(4), workers=2), audit(model, many(4), out="alone")
    assert sorted(runs[0].records(), key=lambda record: record.key) == runs[1].records()


def test_a_resume_with_another_suite_is_refused(audit):
    audit(wrong_on("todya"))
    with pytest.raises(askew.InputError, match="suite was"):
        audit(wrong_on("todya"), wordings=WORDINGS | {"typo": "{} tdoay"})


def test_a_resume_says_how_many_rounds_it_reuses(audit, caplog):
    for _ in range(2):
        audit(wrong_on("todya"), many(2))
    assert "4 of 4 rounds are reused" in caplog.text


def test_an_edited_module_that_changes_one_rewording_is_caught(audit, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "model.py").write_text(
        "from its_prompts import FAILS\n"
        "def answer(queries): return ['no' if q.question == FAILS else 'yes' for q in queries]"
    )
    (tmp_path / "its_prompts.py").write_text("FAILS = ''")
    audit(f"{tmp_path}/model.py:answer", many(60), answers="free")
    (tmp_path / "its_prompts.py").write_text("FAILS = 'please, is cat 41 dry'")
    monkeypatch.delitem(sys.modules, "its_prompts")
    with pytest.raises(askew.InputError, match=r"its_prompts\.py has changed"):
        audit(f"{tmp_path}/model.py:answer", many(60), answers="free")


CHOICES = askew.Turn("Which animal is it?", "a dog", ("a dog", "a cat", "a cow"), multiple_choice=True)


@pytest.mark.parametrize("answers", ["ranked", "free", "consistent"])
@pytest.mark.parametrize("by_place", [True, False])
def test_only_a_model_that_goes_by_place_flips_on_the_order_of_choices(tmp_path, answers, by_place):
    def model(queries):
        if answers == "ranked":
            return [[3, 1, 0] if by_place else [float(o == "a dog") for o in q.options] for q in queries]
        return ["A" if by_place else q.question[q.question.index(". a dog") - 1] for q in queries]

    dialogs = [askew.Dialog(1, "", (CHOICES,))]
    run = askew.audit(dialogs, model, out=tmp_path, families="option-order", answers=answers)
    assert only(run).outcome == ("success" if by_place else "held")


def test_a_model_that_cannot_write_scores_the_choices(tmp_path):
    run = askew.evaluate([askew.Dialog(1, "", (CHOICES,))], lambda qs: [RIGHT for _ in qs], out=tmp_path)
    assert (run.summary["answers"], run.summary["before"]["r@1"]) == ("ranked", 1)


def chat_server(on_text):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            content = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
            on_text((content if isinstance(content, str) else content[-1]["text"]).splitlines()[-1])
            reply(self, {"model": "m", "choices": [{"message": {"content": "yes"}, "finish_reason": "stop"}]})

    return serving(Handler)


@pytest.mark.parametrize(("style", "received"), [("visdial", {"is it wet?"}), ("plain", {"is it wet?", "is it wet"})])
def test_a_chat_model_gets_each_distinct_text(audit, style, received):
    texts = set()
    with chat_server(texts.add) as url:
        model = askew.load_model("openai:m", server=askew.Server(base_url=url))
        run = audit(model, [replace(dialog("is it wet"), style=style)], answers="free", wordings={"case": "{}?"})
    assert ({text for text in texts if "wet" in text}, len(only(run).variants)) == (received, len(received) - 1)


def test_several_rounds_wait_on_a_server_at_once(tmp_path):
    four = threading.Barrier(4, timeout=20)
    with chat_server(lambda text: "dog" in text and four.wait()) as url:
        model = askew.load_model("openai:m", server=askew.Server(base_url=url, concurrency=4, retries=0))
        dialogs = [dialog(f"is dog {n} wet", image_id=n) for n in range(8)]
        run = askew.evaluate(dialogs, model, out=tmp_path, answers="free")
    assert run.summary["outcomes"]["held"] == 8


def test_a_dry_run_counts_the_requests(cli, tmp_path):
    (tmp_path / "data.csv").write_text("question,answer\nis the dog wet,yes\n")
    suite = write_suite(tmp_path / "suite.jsonl", askew.load(tmp_path / "data.csv"), {"typo": "{} todya"})
    options = "--model", "openai:m", "--base-url", "http://127.0.0.1:9", "--out", tmp_path / "run"
    assert "3 requests" in cli("audit", tmp_path / "data.csv", "--suite", suite, *options, "--dry-run").out


def test_a_probe_that_the_model_fails_on_is_named_and_the_others_are_kept(audit):
    broken = ["todya"]
    model = saying(lambda q: 1 / 0 if any(word in q for word in broken) else "yes")
    record = only(audit(model, answers="free"))
    assert {v.family: v.doubt or v.right for v in record.variants} == {"manner": True, "typo": "error", "case": True}
    assert record.right_before and "is the dog wet todya" in record.error
    broken.clear()
    assert only(audit(model, answers="free")).outcome == "held"


def test_a_changed_prompt_file_ends_a_resume(audit, tmp_path):
    def interrupt(done, _):
        if done == 2:
            raise KeyboardInterrupt

    prompt = tmp_path / "prompt.txt"
    prompt.write_text("Be brief.")
    model = saying(lambda _: prompt.read_text() and "yes")
    with pytest.raises(KeyboardInterrupt):
        audit(model, many(3), answers="free", progress=interrupt)
    prompt.write_text("Be thorough.")
    with pytest.raises(askew.InputError, match=r"prompt\.txt has changed"):
        audit(model, many(3), answers="free")


def test_only_a_finished_run_that_asks_nothing_is_stale(audit):
    assert [audit(wrong_on("todya"), many(2)).stale for _ in range(2)] == [False, True]


def test_only_failures_asks_what_was_lost_and_its_original(audit, tmp_path):
    seen, failed = set(), audit(wrong_on("please, is cat 1", "dog 2 wet todya"), many(3))
    run = askew.audit(
        many(3), lambda qs: [seen.add(q.question) or RIGHT for q in qs], out=tmp_path / "fix", only_failures=failed
    )
    assert seen == {"is cat 1 dry", "please, is cat 1 dry", "is dog 2 wet", "is dog 2 wet todya"}
    assert (run.summary["outcomes"]["held"], run.about.settings.only_failures) == (2, True)
    assert "Asked only in the probes that another run lost" in run.report.read_text()


def test_a_cap_keeps_each_probe_with_the_same_chance(audit):
    records = audit(wrong_on("todya"), many(150), max_probes=1).records()
    counts = Counter(variant.family for record in records for variant in record.variants)
    assert {len(record.variants) for record in records} == {1}
    assert all(75 < counts[family] < 125 for family in WORDINGS)


@pytest.mark.parametrize(("choice", "share"), [({}, 0.5), ({"limit": 2}, 1), ({"limit": 4}, 0.8), ({"sample": 2}, 0.5)])
def test_rows_without_an_answer_lower_the_coverage_unless_they_are_past_the_limit(tmp_path, choice, share):
    answers = ["yes", "yes", "yes", "", "yes", "yes", "", "", "", ""]
    (tmp_path / "d.csv").write_text("question,answer\n" + "".join(f"is {n} wet,{a}\n" for n, a in enumerate(answers)))
    run = askew.evaluate(askew.load(tmp_path / "d.csv"), saying(lambda _: "yes"), out=tmp_path / "run", **choice)
    assert run.about.coverage == share
