import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

import askew
from askew.core.metrics import Ranking
from conftest import OPTIONS, RIGHT

ROWS = st.lists(st.tuples(st.sampled_from("abcdef"), st.integers(0, 3), st.sampled_from([0, 0.5, 1])), min_size=1)
GOLDEN = ["mca_i", "mca_h", "mca_i_h", "mca_i_hgq", "mca_i_vgh", "rva", "p1", "sgl", "p2_dictionary"]


@given(ROWS, st.randoms(use_true_random=False))
def test_position_decides_nothing(rows, random):
    true = rows[0][0]

    def measure(rows):
        options, scores, relevance = zip(*rows, strict=True)
        ranking = Ranking(options, scores)
        return ranking.top(true), ranking.rank(true), ranking.ndcg(relevance), ranking.log_probability(true)

    assert measure(rows) == measure(random.sample(rows, len(rows)))


@given(ROWS)
def test_the_measures_agree_with_each_other(rows):
    options, scores, relevance = zip(*rows, strict=True)
    ranking, true = Ranking(options, scores), options[0]
    assert (ranking.rank(true) == 1) == (ranking.top(true) == true)
    assert sum(math.exp(ranking.log_probability(text)) for text in set(options)) == pytest.approx(1)
    assert sorted(ranking.ranks(true)) == list(range(1, len(rows) + 1))
    assert Ranking(options, relevance).ndcg(relevance) == (pytest.approx(1) if any(relevance) else None)


def test_ties_count_against_the_true_and_the_more_relevant_answer():
    ranking = Ranking(["a", "b", "c"], [1, 1, 0])
    assert (ranking.rank("a"), ranking.top("a"), ranking.ranks("a")) == (2, "b", [2, 1, 3])
    assert ranking.ndcg([1, 0, 0]) == 0


def test_a_copy_of_the_true_answer_is_no_rival():
    assert Ranking(["yes", "yes", "no"], [2, 2, 1]).rank("yes") == 1


def test_ndcg_is_over_the_rounds_that_have_relevant_options(tmp_path):
    relevances = [(0.5, 1.0, 0.0), (0.0, 0.0, 0.0), None]
    dialogs = [askew.Dialog(i, "", (askew.Turn("q", "yes", OPTIONS, r),)) for i, r in enumerate(relevances)]
    model = askew.load_model(lambda queries: [RIGHT] * len(queries), batch_size=1)
    summary = askew.evaluate(dialogs, model, out=tmp_path).summary
    assert summary["rounds"]["with_relevance"] == 1
    assert summary["before"]["ndcg"] == pytest.approx((0.5 + 1 / math.log2(3)) / (1 + 0.5 / math.log2(3)))


@pytest.mark.parametrize("name", GOLDEN)
def test_metrics_match_the_authors(name, shared, tmp_path):
    golden = shared / "models/golden"
    dialogs = askew.load(golden / "data/dialogs.json", dense=golden / "data/dense.json")
    scores = dict(zip((101, 2002), load_file(golden / f"{name}.safetensors")["output.scores"], strict=True))
    run = askew.evaluate(dialogs, lambda queries: [scores[q.image_id][len(q.history)] for q in queries], out=tmp_path)
    expected = json.loads((golden / f"{name}.json").read_text())["metrics"]
    expected["mean_rank"] = expected.pop("mean")
    assert run.summary["before"] == pytest.approx(expected, abs=1e-5)


def test_the_reference_ranker_gets_its_published_figures(shared, cli, tmp_path):
    data, model = shared / "visdial", f"{shared}/reference/ranker.py:score"
    result = cli("eval", data / "val.json", "--dense", data / "val_dense.json", "--model", model, "--out", tmp_path)
    before = askew.Run(tmp_path).summary["before"]
    assert result.status == 0
    assert [round(100 * before[name], 1) for name in ("r@1", "mrr", "ndcg")] == [24.3, 35.8, 32.2]
