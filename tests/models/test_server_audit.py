"""An audit of a server that has every fault, and echoes every secret."""

import time
from base64 import b64encode
from collections import Counter

import pytest
from stand_in import completion, stand_in

import askew
from askew.models.server import client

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
    assert {record.outcome for record in records.values()} == {"error", "unsure"}
    assert {variant.right for record in records.values() for variant in record.variants} == {None}


@pytest.mark.parametrize("text", ["Yes.", "No."])
def test_no_fault_in_an_original_is_a_right_or_a_wrong_answer(audit, text):
    records = audit([*PASSING, *LASTING], lambda name, question: question == ORIGINAL, text)
    errors = {name for name, record in records.items() if record.outcome == "error"}
    assert errors == {*PASSING, "400"}
    assert {record.outcome for name, record in records.items() if name not in errors} == {"unsure"}
