"""A user's function as the model: `async def`, and the ways in which it may end."""

import asyncio
import sys

import pytest

import askew
from conftest import RIGHT, dialog, only


def leave():
    sys.exit(0)


def cancel():
    raise asyncio.CancelledError


def plain(end):
    return lambda queries: [end() if "bad" in query.question else RIGHT for query in queries]


def in_tasks(end):
    async def one(query):
        return end() if "bad" in query.question else RIGHT

    async def model(queries):
        return await asyncio.gather(*map(one, queries))

    return model


@pytest.mark.parametrize("kind", [plain, in_tasks])
@pytest.mark.parametrize(("end", "cause"), [(leave, "SystemExit"), (cancel, "CancelledError")])
def test_a_model_that_exits_or_is_cancelled_costs_only_that_round(tmp_path, kind, end, cause):
    records = list(askew.evaluate([dialog("is it bad", "is it good")], kind(end), out=tmp_path).records())
    assert [record.outcome for record in records] == ["error", "held"]
    assert cause in records[0].error


def test_an_async_model_stays_in_one_event_loop_even_when_called_from_another(tmp_path):
    loops = set()

    async def model(queries):
        loops.add(asyncio.get_running_loop())
        await asyncio.sleep(0)
        return [RIGHT for _ in queries]

    async def notebook_cell():
        return askew.evaluate([dialog("is it day")], model, out=tmp_path)

    assert only(asyncio.run(notebook_cell())).outcome == "held"
    assert len(loops) == 1


def test_an_async_function_may_build_the_model(tmp_path):
    (tmp_path / "m.py").write_text("async def build(top):\n    return lambda qs: [[top, 1, 0] for _ in qs]\n")
    model = askew.load_model(f"{tmp_path / 'm.py'}:build", arguments={"top": 2})
    assert only(askew.evaluate([dialog("is it day")], model, out=tmp_path / "run")).outcome == "held"
