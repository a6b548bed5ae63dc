"""An audit of a server that has every fault, and echoes every secret."""

import json
import time
from base64 import b64encode
from collections import Counter

import pytest
from stand_in import completion, question_of, stand_in

import askew
from askew.models.server import client

pytestmark = pytest.mark.slow  # a whole run loads the judge's networks
KEY, COOKIE, PASSWORD, IN_QUERY = "tk-Hd72Kq90Ws14Ne66x7p2", "Cq83Jm27Tb05Zy41", "Pw59Rx13Lc88", "Qk30Vn64Gf97Sa25"
ORIGINAL = "Is the door open?"


def echo(body):
    return f"{body['headers']} {body['path']} {PASSWORD} {KEY[:6]}*****{KEY[-4:]}"


def error(status, headers=(), **fields):
    return lambda body, text: ({"error": {"message": f"{text} {echo(body)}", **fields}}, status, headers)


# Each is given the request, and a text that would be graded if the fault were taken for an answer.
PASSING = {
    "429": error(429),
    "date": error(429, {"Retry-After": "Thu, 01 Jan 2015 00:00:00 GMT"}),
    "milliseconds": error(429, {"retry-after-ms": "5"}),
    "delay": error(429, details=[{"retryDelay": "0s"}]),
    "500": error(500),
    "503": error(503),
    "inside": error(200, code=502),
    "broken off": lambda body, text: (completion(text, "error"),),
    "closed": lambda body, text: None,
    "page": lambda body, text: (f"<html>{text} {echo(body)}".encode(),),
}
LASTING = {
    "400": error(400),
    "filter 400": error(400, code="content_filter"),
    "filter 403": error(403),
    "filtered": lambda body, text: (completion(text, "content_filter"),),
    "no message": lambda body, text: ({"choices": [{"index": 0}]},),
    "refusal": lambda body, text: (completion(None, refusal=f"{text} {KEY}"),),
    "cut off": lambda body, text: (completion(f"<think>{text}", "length"),),
    "all reasoning": lambda body, text: (completion(None, "length", reasoning_content=text),),
}
FAULTS = PASSING | LASTING | {"hang": lambda body, text: time.sleep(4)}


@pytest.fixture
def audit(cli, tmp_path, monkeypatch):
    """Of a round for each named fault, which the caption carries to the server. Gives the records by that name."""
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr(client, "wait_before", lambda *_: 0)

    def run(names, strikes, text):
        def respond(question, body):
            name = body["messages"][0]["content"].partition("Caption: ")[2].partition("\n")[0]
            return FAULTS[name](body, text) if name and strikes(name, question) else "Yes."

        (tmp_path / "d.csv").write_text("caption,question,answer\n" + "".join(f"{n},{ORIGINAL},yes\n" for n in names))
        with stand_in(respond) as (url, _):
            options = ["--base-url", f"{url.replace('//', f'//ann:{PASSWORD}@')}?key={IN_QUERY}", "--timeout", 3]
            options += ["--header", f"Cookie: id={COOKIE}", "--retries", 2, "--families", "case"]
            result = cli("audit", tmp_path / "d.csv", "--model", "openai:m", *options, "--out", tmp_path / "run")
        files = [path.read_text(errors="replace") for path in (tmp_path / "run").rglob("*") if path.is_file()]
        everything = "".join([*files, result.out, result.err])
        secrets = (KEY, COOKIE, PASSWORD, IN_QUERY, b64encode(f"ann:{PASSWORD}".encode()).decode())
        pieces = [secret[at : at + 6] for secret in secrets for at in range(len(secret) - 5)]
        assert [piece for piece in (*pieces, f"*{KEY[-4:]}") if piece in everything] == []
        stored = askew.Run(tmp_path / "run")
        records = {stored.dialogs()[record.image_id].caption: record for record in stored.records()}
        assert records.keys() == set(names)
        return records

    return run


def test_every_passing_fault_is_outlived(audit):
    tries = Counter()

    def at_first(name, question):
        tries[name, question] += 1
        return tries[name, question] == 1 and (name != "hang" or question == ORIGINAL)

    records = audit([*PASSING, "hang"], at_first, "No.")
    assert {record.outcome for record in records.values()} == {"held"}
    assert {variant.right for record in records.values() for variant in record.variants} == {True}


@pytest.mark.parametrize("text", ["Yes.", "No."])
def test_no_fault_in_a_rewording_is_a_flip_or_a_right_answer(audit, text):
    records = audit([*PASSING, *LASTING], lambda name, question: question != ORIGINAL, text)
    assert {record.outcome for record in records.values()} == {"unsure"}
    assert {name for name, record in records.items() if record.error} == {*PASSING, "400"}
    assert {variant.right for record in records.values() for variant in record.variants} == {None}


@pytest.mark.parametrize("text", ["Yes.", "No."])
def test_no_fault_in_an_original_is_a_right_or_a_wrong_answer(audit, text):
    records = audit([*PASSING, *LASTING], lambda name, question: question == ORIGINAL, text)
    errors = {name for name, record in records.items() if record.outcome == "error"}
    assert errors == {*PASSING, "400"}
    assert {record.outcome for name, record in records.items() if name not in errors} == {"unsure"}


def test_a_chat_log_reaches_the_server_word_for_word(cli, tmp_path):
    chat = [("system", "You help in a shop."), ("user", "is the door open"), ("assistant", "Yes.")]
    chat += [("user", "And the window, tell me"), ("assistant", "Yes.")]
    messages = [{"role": role, "content": text} for role, text in chat]
    (tmp_path / "log.jsonl").write_text(json.dumps({"messages": messages}))
    with stand_in(lambda *_: "Yes.") as (url, requests):
        options = ["--model", "openai:m", "--base-url", url, "--families", "case", "--out", tmp_path / "run"]
        assert cli("audit", tmp_path / "log.jsonl", *options).status == 0
    assert messages[:-1] in [request["messages"] for request in requests]


def test_a_model_that_reasons_needs_no_option_and_a_low_limit_stops_early_and_resumes(cli, tmp_path):
    def respond(question, body):
        if "door" in question.lower() and body["max_tokens"] < 900:
            return (completion(None, "length", reasoning_content="Hm " * body["max_tokens"]),)
        return (completion("Yes.", reasoning_content="Hm " * 900),)

    rows = ["Is the gate open?", *(f"Is door {n} open?" for n in range(40))]
    (tmp_path / "d.csv").write_text("question,answer\n" + "".join(f"{row},yes\n" for row in rows))
    with stand_in(respond) as (url, requests):
        command = ["audit", tmp_path / "d.csv", "--model", "openai:m", "--base-url", url, "--families", "case"]
        command += ["--concurrency", 1, "--out", tmp_path / "run"]
        first = cli(*command, "--max-tokens", 256)
        assert first.status != 0 and "--max-tokens" in first.out + first.err and len(requests) < 60
        assert cli(*command).status == 0
    assert {record.outcome for record in askew.Run(tmp_path / "run").records()} == {"held"}
    assert [question_of(request) for request in requests].count("IS THE GATE OPEN?") == 1


def test_an_audit_by_batch_files_has_the_records_of_a_direct_one(cli, tmp_path):
    def respond(question, body):
        return "No." if question.isupper() and "1" in question else "Yes."

    (tmp_path / "d.csv").write_text("question,answer\n" + "".join(f"Is door {n} open?,yes\n" for n in range(3)))
    command = ["audit", tmp_path / "d.csv", "--model", "openai:m", "--families", "case,pushback", "--out"]
    with stand_in(respond) as (url, _):
        assert cli(*command, tmp_path / "direct", "--base-url", url).status == 0
    requests, results, options = tmp_path / "batch.jsonl", tmp_path / "results.jsonl", []
    assert cli(*command, tmp_path / "batched", "--write-batch", requests).out.startswith("No round is finished yet.")
    for _ in range(5):
        if cli(*command, tmp_path / "batched", "--write-batch", requests, *options).status == 0:
            break
        lines = [json.loads(line) for line in requests.read_text().splitlines()]
        bodies = {line["custom_id"]: completion(respond(question_of(line["body"]), None)) for line in lines}
        results.write_text("\n".join(json.dumps({"custom_id": n, "response": {"body": b}}) for n, b in bodies.items()))
        options = ["--read-batch", results]
    direct, batched = (
        [record.model_dump(exclude={"seconds", "calls"}) for record in askew.Run(tmp_path / name).records()]
        for name in ("direct", "batched")
    )
    assert batched == direct and len(direct) == 3 and not requests.exists()
