"""Wordings that are answered together get the answers that each would get alone."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
import torch
from families import save_text_model

import askew
from askew.core.errors import ModelError
from askew.core.replies import CutOff
from askew.models.hf import fast, tree

HISTORY = (("is it day", "yes it is day"), ("is it a red bus", "no"), ("is it small", "it was small")) * 2
QUESTIONS = ("is it big", "Is it big", "is it big, a red bus", "IS IT BIG", "is it big", "big")


def wordings(turns, options=()):
    return [askew.Query(1, None, "a red bus", HISTORY[:turns], question, options) for question in QUESTIONS]


@pytest.fixture(scope="module")
def name(tmp_path_factory):
    """Its answers end at different lengths."""
    folder = tmp_path_factory.mktemp("model")
    _, network = save_text_model(folder)
    network.generation_config.eos_token_id = list(range(0, network.config.vocab_size, 9))
    network.save_pretrained(folder)
    return f"hf:{folder}"


@pytest.fixture(scope="module")
def plain(name):
    return askew.load_model(name, max_tokens=12, plain_passes=True).function


@contextmanager
def passes(most=None):
    """The number of tokens in each pass. One with more than `most` runs out of memory."""
    sizes = []

    def note(module, arguments):
        if isinstance(module, torch.nn.Embedding):
            sizes.append(arguments[0].numel())
            if most and sizes[-1] > most:
                raise torch.OutOfMemoryError

    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        yield sizes


def test_rounds_and_wordings_in_one_call_get_generates_answers(name, plain):
    queries = [*wordings(3), *(wordings(turns)[0] for turns in range(7))]
    found, expected = askew.load_model(name, max_tokens=12).function(queries), plain(queries)
    assert found == expected
    assert [type(answer) for answer in found] == [type(answer) for answer in expected]
    assert {type(answer) for answer in found} == {str, CutOff}


def test_ranked_and_written_queries_may_share_a_call(name, plain):
    queries = [wordings(1)[0], wordings(1, ("yes", "no"))[2], wordings(2, ("a", "b", ""))[1], wordings(1)[3]]
    found, expected = askew.load_model(name, max_tokens=12).function(queries), plain(queries)
    assert found == [row if isinstance(row, str) else pytest.approx(row, abs=1e-3) for row in expected]


def test_the_history_is_not_read_again_and_the_wordings_share_each_pass(name):
    model = askew.load_model(name, max_tokens=12)
    model.function(wordings(6))
    with passes() as alone:
        askew.load_model(name, max_tokens=1, plain_passes=True).function(wordings(6)[:1])
    with passes() as together:
        model.function(wordings(6))
    assert len(together) <= 12
    assert together[0] < alone[0]
    assert together[-1] < len(set(QUESTIONS)), "finished answers are dropped"


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_a_reply_does_not_depend_on_earlier_calls_to_the_last_bit(name, dtype):
    unbroken, resumed = (askew.load_model(name, max_tokens=12, dtype=dtype).function for _ in range(2))
    for turns in (0, 1, 2, 6, 3):
        unbroken(wordings(turns))
    last = wordings(5) + wordings(5, ("yes", "no", "a red bus"))
    assert unbroken(last) == resumed(last)


def test_small_trees_and_passes_give_the_same_replies(name, plain, monkeypatch):
    monkeypatch.setattr(fast, "MAX_TREE", 24)
    monkeypatch.setattr(tree, "MAX_PASS", 7)
    model, ranked = askew.load_model(name, max_tokens=12), wordings(2, ("yes", "yes it was a red bus", "no"))
    assert model.function(wordings(2)) == plain(wordings(2))
    assert np.array(model.function(ranked)) == pytest.approx(np.array(plain(ranked)), abs=1e-3)
    assert model.details["path"] == "fast"


def test_a_batch_that_runs_out_of_memory_is_split(name, plain):
    model, queries = askew.load_model(name, max_tokens=12), [*wordings(0), *wordings(6)]
    model.function(queries[:1])
    with passes(most=64) as sizes:
        found = model.function(queries)
    assert max(sizes) > 64 and found == plain(queries)


def test_a_fast_path_that_writes_otherwise_than_generate_is_given_up(tmp_path, caplog):
    words, network = save_text_model(tmp_path)
    network.generation_config.suppress_tokens = list(range(len(words) - 20))
    network.save_pretrained(tmp_path)
    model, plain = (askew.load_model(f"hf:{tmp_path}", max_tokens=4, plain_passes=p) for p in (False, True))
    assert model.function(wordings(0)) == plain.function(wordings(0))
    assert model.details["path"] == "plain" and "plain pass" in caplog.text


def always_writes(folder, marker, logit=1):
    words, network = save_text_model(folder, ["</think>"])
    token = words.convert_tokens_to_ids(marker)
    with torch.no_grad():  # one large channel that every token has, and that only this token's logit reads
        network.model.embed_tokens.weight[:, 0] = 1e4
        network.lm_head.weight[:, 0] = 0
        network.lm_head.weight[token, 0] = logit
    network.save_pretrained(folder)
    return askew.load_model(f"hf:{folder}", max_tokens=2).function(wordings(0)[:1])[0]


def test_the_marker_that_ends_reasoning_stays_in_a_reply(tmp_path):
    reply = always_writes(tmp_path, "</think>")
    assert reply == "</think></think>" and isinstance(reply, CutOff)


def test_the_end_of_turn_is_no_part_of_a_reply(tmp_path):
    reply = always_writes(tmp_path, "<|im_end|>")
    assert reply == "" and not isinstance(reply, CutOff)


def test_nan_is_an_error_and_not_an_answer(tmp_path):
    with pytest.raises(ModelError, match="NaN"):
        always_writes(tmp_path, "</think>", logit=torch.nan)


def test_a_chat_that_is_too_long_fails_and_the_next_is_answered(tmp_path):
    save_text_model(tmp_path, max_position_embeddings=100)
    model = askew.load_model(f"hf:{tmp_path}", max_tokens=4)
    before = model.function(wordings(0))
    with pytest.raises(ModelError, match="reads at most 100"):
        model.function([replace(wordings(0)[0], question="big " * 100)])
    assert model.function(wordings(0)) == before and model.details["path"] == "fast"
