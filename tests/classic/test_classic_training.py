import json
import math
import shutil
from dataclasses import replace
from functools import partial
from random import Random

import h5py
import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import askew
from askew.classic.training import loop
from askew.classic.training.losses import dense_loss
from askew.classic.training.plan import Plan, stages
from askew.classic.training.trainer import train
from conftest import write_visdial

COLOURS, NAMES = ("red", "blue"), ("ann", "bob")
OPTIONS = (*COLOURS, *NAMES, *(f"{name} {colour}" for name in NAMES for colour in COLOURS))
QUESTIONS = {"image": "what colour", "history": "who owns it", "both": "tell me everything"}


def task(count, seed, in_caption):
    """The colour is only in the image, and the owner only in the caption or an earlier answer. One round is asked."""
    random, noise = Random(seed), np.random.default_rng(seed)
    features, dialogs = {}, []
    for number in range(count):
        colour, name, need = random.randrange(2), random.choice(NAMES), list(QUESTIONS)[number % 3]
        features[number] = noise.uniform(0, 0.1, (3, 4)).astype(np.float32)
        features[number][random.randrange(3), [colour, 2 + colour]] = 1, 1
        features[number][:, [1 - colour, 3 - colour]] = 0
        answer = {"image": COLOURS[colour], "history": name, "both": f"{name} {COLOURS[colour]}"}[need]
        turns = askew.Turn("whose", "unsure" if in_caption else name), askew.Turn(QUESTIONS[need], answer, OPTIONS)
        caption = f"car of {name}" if in_caption else "a car"
        dialogs.append(askew.Dialog(number, caption, turns, features=features, first_round=2))
    return dialogs


@pytest.mark.parametrize(
    ("model", "learns"),
    [("mca-i", {"image"}), ("mca-h", {"history"})]
    + [(name, set(QUESTIONS)) for name in ("mca-i-h", "mca-i-hgq", "mca-i-vgh", "rva", "p1", "sgl")],
)
def test_each_architecture_learns_what_its_inputs_allow_and_no_more(model, learns, tmp_path):
    in_caption = model == "p1"
    # P1 joins its two inputs only after four to eight epochs, as dropout falls, which differs between PyTorch's builds.
    # From seed 1, MCA-I-VGH never learns to read the history if its learning rate is too high.
    epochs, seed = 12 if model == "p1" else 8, int(model == "mca-i-vgh")
    plan = Plan(model=model, size="small", epochs=epochs, seed=seed, validation=0.1)
    train(task(480, 0, in_caption), plan, tmp_path / "model")
    run = askew.evaluate(task(300, 1, in_caption), str(tmp_path / "model"), out=tmp_path / "run")
    right = np.array([record.right_before for record in run.records()]).reshape(-1, 3).mean(0)
    for need, share in zip(QUESTIONS, right, strict=True):
        # Guessing between two gets 0.5, give or take 0.05.
        assert share > 0.9 if need in learns else share < 0.65, (need, right)


def annotated(count=24):
    dialogs = task(count, 0, False)
    rows = [tuple(1.0 * (o == d.turns[1].answer) + 0.5 * (o == "bob") for o in OPTIONS) for d in dialogs]
    return [
        replace(d, turns=(d.turns[0], replace(d.turns[1], relevance=row))) for d, row in zip(dialogs, rows, strict=True)
    ]


def weights(folder):
    return load_file(folder / "model.safetensors")


def same(a, b):
    return all(torch.equal(tensor, weights(b)[name]) for name, tensor in weights(a).items())


@pytest.mark.parametrize("stop_at", [3, 6, 14])
def test_a_training_that_is_killed_resumes_to_the_same_weights(stop_at, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SAVE_EVERY", 0)
    plan, seen = Plan(model="rva", size="small", epochs=2, batch_size=4, fine_tune="r4"), []

    def kill(done, _):
        if done == stop_at:
            raise KeyboardInterrupt

    train_on_cpu = partial(train, annotated(), device="cpu")  # a GPU adds up in another order each time
    train_on_cpu(plan, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train_on_cpu(plan, tmp_path / "cut", progress=kill)
    with pytest.raises(askew.InputError, match="unfinished"):
        askew.load_model(tmp_path / "cut")
    with pytest.raises(askew.InputError, match="seed was 0 and is now 1"):
        train_on_cpu(plan.model_copy(update={"seed": 1}), tmp_path / "cut")
    train_on_cpu(plan, tmp_path / "cut", progress=lambda done, _: seen.append(done))
    assert seen[0] == stop_at and same(tmp_path / "whole", tmp_path / "cut")


@pytest.fixture
def data(tmp_path):
    dialogs = [replace(d, turns=(replace(d.turns[0], options=OPTIONS), d.turns[1])) for d in annotated()]
    dense = [{"image_id": d.image_id, "round_id": 2, "relevance": d.turns[1].relevance} for d in dialogs]
    (tmp_path / "dense.json").write_text(json.dumps(dense))
    with h5py.File(tmp_path / "features.h5", "w") as file:
        file["image_id"], file["features"] = range(24), list(dialogs[0].features.values())
    return write_visdial(tmp_path / "dialogs.json", dialogs)


def test_one_command_trains_all_ten_and_a_blind_model_says_so(cli, data, tmp_path):
    command = ("train", data, "--arch", "all", "--size", "small", "--epochs", 2, "--out", tmp_path / "all")
    assert "--dense FILE" in cli(*command).err
    command += ("--dense", tmp_path / "dense.json")
    assert "MCA-I reads images" in cli(*command).err
    result = cli(*command, "--without", "image")
    assert result.status == 0 and result.out.count("(blind)") == 9
    assert not same(tmp_path / "all/p1", tmp_path / "all/p1-p2")
    assert not same(tmp_path / "all/sgl", tmp_path / "all/sgl-kt")
    features = ("--features", tmp_path / "features.h5")
    assert "trained blind" in cli("eval", data, "--model", tmp_path / "all/rva", *features, "--out", tmp_path / "r").err


@pytest.mark.parametrize("model", ["p1", "sgl"])
def test_the_published_size_trains_in_mixed_precision(model, cli, data, tmp_path):
    options = ("--features", tmp_path / "features.h5", "--epochs", 1, "--precision", "mixed")
    assert cli("train", data, "--arch", model, *options, "--out", tmp_path / "model").status == 0
    config = json.loads((tmp_path / "model/config.json").read_text())
    assert config["sizes"]["width"] == 512 and math.isfinite(config["details"]["epochs"][0]["loss"])
    shutil.rmtree(tmp_path / "model")


def test_sgl_follows_coreference_targets_and_a_teachers_labels(cli, data, tmp_path):
    def trained(name, arch, edge, *options):
        entries = [{"image_id": n, "coref_dependency": [[edge, 0], [edge, edge]]} for n in reversed(range(24))]
        (tmp_path / "coref.json").write_text(json.dumps(entries))
        options += ("--coref", tmp_path / "coref.json", "--size", "small", "--batch-size", 2, "--without", "image")
        assert cli("train", data, "--arch", arch, *options, "--out", tmp_path / name).status == 0
        scorer = askew.load_model(tmp_path / name).function
        query = askew.Query(None, None, "a car", (("whose", "ann"),), "what colour", OPTIONS)
        return scorer.network.edges(scorer.asked([query])).values[..., 1].mean().item(), scorer([query])[0]

    assert trained("closed", "sgl", 0)[0] < 0.3 < 0.7 < trained("open", "sgl", 1)[0]
    (tmp_path / "labels.json").write_text(json.dumps([{"scores": [[0] * 7 + [1]] * 2}] * 24))
    assert trained("taught", "sgl-kt", 1, "--soft-labels", tmp_path / "labels.json", "--epochs", 30)[1].argmax() == 7


def test_glove_starts_the_word_vectors(tmp_path):
    (tmp_path / "glove.txt").write_text("car 5 5 5\ncar wash 1 2 3\nunk -5 -5 -5\nzebra 0 0 0\n")
    train(annotated(), Plan(model="mca-h", size="small", epochs=1, glove=tmp_path / "glove.txt"), tmp_path / "m")
    words = json.loads((tmp_path / "m/vocabulary.json").read_text())
    first = dict(zip(words, weights(tmp_path / "m")["embedding.weight"][:, 0].round().tolist(), strict=True))
    assert [first[word] for word in ("car", "whose", "<UNK>", "</S>")] == [5, -5, -5, 0]


@pytest.mark.parametrize(
    ("model", "rates"),
    [
        ("mca-i", {0: 1e-4, 0.5: 3e-4, 6.9: 5e-4, 7: 5e-5, 10: 5e-6}),
        ("p1", {1: 4e-3, 5: 1.6e-3, 9.5: 2.56e-4}),
        ("sgl", {0.5: 1e-4, 2: 3e-4, 10.9: 4e-4, 11: 2e-4, 29: 4e-4 / 64}),
    ],
)
def test_published_schedules(model, rates):
    [stage] = stages(Plan(model=model))
    assert {epoch: stage.rate(epoch) for epoch in rates} == pytest.approx(rates)


def test_dense_losses_equal_their_formulas():
    s, r = np.array([2.0, 0.5, -1, 0]), np.array([1, 0.5, 0, 0])
    p, sigmoid, share = np.exp(s) / np.exp(s).sum(), 1 / (1 + np.exp(-s)), r / r.sum()
    entropy, yes, no = -np.log(p[1]), np.log(sigmoid), np.log(1 - sigmoid)
    expected = {
        "mca": -r @ np.log(p),
        "r0": (entropy + ((sigmoid - r) ** 2).sum()) / 5,
        "r1": (entropy - r @ np.log(p)) / 3,
        "r2": (entropy - (1 + r) @ (r * yes + (1 - r) * no)) / 4,
        "r3": (entropy - np.log(p[0]) - np.log(p[1] / p[1:].sum())) / 3,
        "r4": (entropy - 20 * (share @ yes + (share.max() - share) @ no)) / 4,
    }
    padded = [torch.tensor([row]) for row in ([*s, 9.0], [1.0, 1, 1, 1, 0], 1, [*r, 0.0])]
    assert {name: dense_loss(name, *padded).item() for name in expected} == pytest.approx(expected)


def test_features_then_train_eval_and_attack_on_real_photos(cli, shared, tmp_path):
    data, features = shared / "visdial/photos.json", tmp_path / "features.h5"
    assert cli("features", shared / "visdial/photos", "--out", features).status == 0
    assert askew.load(data, features=features)[0].features[askew.load(data)[0].image_id].shape == (36, 2048)
    given = (data, "--features", features)
    training = ("--arch", "mca-i-h", "--size", "small", "--epochs", 2, "--out", tmp_path / "model")
    assert cli("train", *given, *training).status == 0
    given += ("--model", tmp_path / "model")
    assert cli("eval", *given, "--out", tmp_path / "eval").status == 0
    attack = ("--recipe", "bert-attack", "--limit", 20, "--attack-wrong", "--no-validity", "--out", tmp_path / "attack")
    assert cli("attack", *given, *attack).status == 0
    attacked = [record for record in askew.Run(tmp_path / "attack").records() if record.attacked]
    flips = [record for record in attacked if record.outcome == "success"]
    assert len(attacked) == 20 and any(record.responsive for record in attacked)
    assert all(record.known is not None for record in flips)

    (tmp_path / "one").mkdir()
    shutil.copy(askew.load(data, images=shared / "visdial/photos")[0].image, tmp_path / "one")
    assert cli("features", tmp_path / "one", "--grid", 3, "--out", features).status == 0
    refused = cli("eval", *given, "--limit", 1, "--out", tmp_path / "other")
    assert refused.status == 2 and "(6 × 6)" in refused.err and "(3 × 3)" in refused.err


def test_the_dictionary_scorer_learns_from_the_history_alone(tmp_path):
    np.save(tmp_path / "table.npy", table := np.random.default_rng(0).normal(0, 0.2, (5, 64)))
    plan = Plan(model="p1-p2", size="small", epochs=6, dictionary=True, dictionary_table=tmp_path / "table.npy")
    train([d for d in annotated(360) if d.turns[1].question == QUESTIONS["history"]], plan, tmp_path / "model")
    assert np.abs(weights(tmp_path / "model")["dictionary.table"].numpy() - table).mean() < 0.1

    model = askew.load_model(str(tmp_path / "model"))
    model.function.network.part = "dictionary"
    dialogs = [d for d in task(90, 1, False) if d.turns[1].question == QUESTIONS["history"]]
    assert askew.evaluate(dialogs, model, out=tmp_path / "run").summary["before"]["r@1"] > 0.9
