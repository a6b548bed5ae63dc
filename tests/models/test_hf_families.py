"""Each family of vision models against transformers' own way to use it: its processor, one pass, and `generate`."""

import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import peft
import pytest
import torch
import transformers
from families import FAMILIES, gemma3, save
from PIL import Image

import askew
from askew.models.loading import as_begun

OPTIONS = ("yes", "yes, it is", "no", "a red bus")
TOKENS = 6


def noise(path, width, height, seed=0):
    Image.fromarray(np.random.default_rng(seed).integers(0, 255, (height, width, 3), np.uint8)).save(path)
    return path


@pytest.fixture(scope="module")
def queries(tmp_path_factory):
    """Wordings of a round, a later round, another photo, and no photo."""
    folder = tmp_path_factory.mktemp("photos")
    first = askew.Query(1, noise(folder / "a.png", 96, 64), "", (), "is it big?", ())
    later = replace(first, history=(("is it big?", "yes"), ("is it a small red bus?", "no it was day")) * 2)
    other = replace(first, image=noise(folder / "b.png", 48, 80, seed=1))
    return [first, replace(first, question="Big?"), later, other, replace(later, image=None)]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    kept = {}

    def make(name):
        if name not in kept:
            folder = tmp_path_factory.mktemp(name)
            processor, network = save(FAMILIES[name], folder)
            kept[name] = SimpleNamespace(name=name, folder=folder, processor=processor, network=network)
        return kept[name]

    return make


@pytest.fixture(scope="module", params=FAMILIES)
def family(request, made):
    family = made(request.param)
    family.model = load(family.folder)
    return family


def load(folder, **options):
    return askew.load_model(f"hf:{folder}", prompt="", max_tokens=TOKENS, device="cpu", **options)


def own_inputs(processor, query, answer=None):
    texts = [*(text for turn in query.history for text in turn), query.question, *([answer] if answer else [])]
    chat = [
        {"role": ("user", "assistant")[n % 2], "content": [{"type": "text", "text": text}]}
        for n, text in enumerate(texts)
    ]
    if query.image:
        chat[0]["content"].insert(0, {"type": "image", "image": Image.open(query.image)})
    whole = {
        name: False for name in ("do_image_splitting", "crop_to_patches") if hasattr(processor.image_processor, name)
    }
    return processor.apply_chat_template(
        chat,
        add_generation_prompt=not answer,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        processor_kwargs=whole,
    )


def end_of_turn(family):
    ends = {"llava": "</s>", "gemma3": "<end_of_turn>"} | dict.fromkeys(["smolvlm", "smolvlm2"], "<end_of_utterance>")
    return family.processor.tokenizer.convert_tokens_to_ids(ends.get(family.name, "<|im_end|>"))


@torch.inference_mode()
def own_score(family, query, option):
    prompt = own_inputs(family.processor, query)["input_ids"][0].tolist()
    inputs = own_inputs(family.processor, query, option)
    tokens = inputs["input_ids"][0].tolist()
    if family.name != "onevision":  # the last token is white space after the end of turn or, in LLaVA, in its place
        tokens[-1:] = [end_of_turn(family)] if family.name == "llava" else []
    start = next((n for n, token in enumerate(prompt) if token != tokens[n]), len(prompt))
    found = family.network(**inputs).logits[0].log_softmax(-1)
    return sum(found[n - 1, tokens[n]].item() for n in range(start, len(tokens)))


def own_answer(family, query):
    inputs, words = own_inputs(family.processor, query), family.processor.tokenizer
    stops = [end_of_turn(family), words.eos_token_id]
    tokens = family.network.generate(**inputs, do_sample=False, max_new_tokens=TOKENS, eos_token_id=stops)
    unsaid = [*stops, words.bos_token_id, words.pad_token_id]
    return words.decode([t for t in tokens[0, inputs["input_ids"].shape[1] :].tolist() if t not in unsaid]).strip()


def test_the_network_reads_the_processors_own_tokens(family, queries):
    read, model = [], load(family.folder)
    model.function([queries[2]])
    model.function([queries[3]])  # so that the photo must be read again

    def note(module, arguments):
        if isinstance(module, torch.nn.Embedding) and module.num_embeddings == len(family.processor.tokenizer):
            read.extend(arguments[0][0].tolist() if arguments[0].ndim == 2 else [])

    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        model.function([queries[2]])
    expected = own_inputs(family.processor, queries[2])["input_ids"][0].tolist()
    assert read[: len(expected)] == expected


def test_scores_equal_plain_passes(family, queries):
    found = family.model.function([replace(query, options=OPTIONS) for query in queries])
    expected = [[own_score(family, query, option) for option in OPTIONS] for query in queries]
    assert np.array(found) == pytest.approx(np.array(expected), abs=1e-3)
    assert found[0] != pytest.approx(found[3], abs=1e-2), "the photo makes no difference"
    assert family.model.details["path"] == ("cached" if family.name == "qwen3_5" else "fast")


def test_written_answers_equal_generates(family, queries):
    assert family.model.function(queries) == [own_answer(family, query) for query in queries]
    assert family.model.details["path"] == ("cached" if family.name == "qwen3_5" else "fast")


def test_a_lora_adapter_is_applied(family, queries, tmp_path):
    torch.manual_seed(1)
    base = transformers.AutoModelForImageTextToText.from_pretrained(family.folder)
    adapted = peft.get_peft_model(base, peft.LoraConfig(target_modules=["q_proj", "v_proj"], init_lora_weights=False))
    adapted.save_pretrained(tmp_path)
    tuned = SimpleNamespace(**vars(family) | {"network": adapted.merge_and_unload().eval()})
    [[found]] = load(tmp_path).function([replace(queries[0], options=("no",))])
    assert found == pytest.approx(own_score(tuned, queries[0], "no"), abs=1e-3)
    assert found != pytest.approx(own_score(family, queries[0], "no"), abs=1e-2)


def test_a_chat_past_the_sliding_window_keeps_its_cached_start(queries, tmp_path):
    processor, network = save(lambda: gemma3(window=32), tmp_path)
    family, model = SimpleNamespace(name="gemma3", processor=processor, network=network), load(tmp_path)
    assert model.function(queries) == [own_answer(family, query) for query in queries]
    [[found]] = model.function([replace(queries[2], options=("no",))])
    assert found == pytest.approx(own_score(family, queries[2], "no"), abs=1e-3)
    assert model.details["fast_path"] == "within the attention window"


def longest_pass(model, query):
    lengths = []

    def note(module, arguments):
        if isinstance(module, torch.nn.Embedding) and arguments[0].ndim == 2:
            lengths.append(arguments[0].shape[1])

    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        model.function([replace(query, options=("no",))])
    return max(lengths)


def test_a_large_photo_is_scaled_down_to_the_cap(made, queries, tmp_path):
    large = replace(queries[0], image=noise(tmp_path / "large.png", 320, 320))
    assert longest_pass(load(made("qwen2").folder), large) > 400  # a token for 16 × 16 pixels
    assert longest_pass(load(made("qwen2").folder, max_pixels=64 * 64), large) < 50


@pytest.mark.parametrize(("name", "cap"), [("qwen2", 1_000_000), ("onevision", 1_000_000), ("smolvlm", None)])
def test_the_default_cap_is_for_models_whose_tokens_grow_with_the_photo(made, name, cap):
    assert load(made(name).folder).settings["max_pixels"] == cap


@pytest.mark.parametrize("name", ["internvl", "smolvlm"])
def test_tiles_are_cut_only_on_request(made, queries, name):
    whole, tiled = (longest_pass(load(made(name).folder, split_images=split), queries[0]) for split in (False, True))
    assert tiled > whole + 8


def test_a_run_from_before_the_cap_goes_on_without_it(made):
    model = load(made("qwen2").folder)
    assert as_begun(model, model.settings) is model
    assert as_begun(model, {"split_images": False}).settings["max_pixels"] is None
    with pytest.raises(askew.InputError, match="without --max-pixels"):
        as_begun(load(made("qwen2").folder, max_pixels=5000), {"split_images": False})


def test_a_run_in_which_internvl_cut_tiles_goes_on_with_them(made):
    settings = as_begun(load(made("internvl").folder), {"split_images": False}).settings
    assert (settings["processor"], settings["split_images"]) == ({"crop_to_patches": True}, False)


def test_a_photo_that_was_written_over_is_read_again(made, queries, tmp_path):
    model, query = load(made("llava").folder), replace(queries[0], image=tmp_path / "photo.png", options=OPTIONS)
    for source in (queries[0], queries[3]):
        shutil.copy(source.image, query.image)
        found = model.function([query])
    assert found == model.function([replace(queries[3], options=OPTIONS)])
