"""An audit of wordings on an `hf:` model, against plain `generate`.

python benchmarks/local_speed.py ../shared vqa
python benchmarks/local_speed.py ../shared visdial --photos 1

It audits all questions about a few photos, from an empty cache. Loading the model and its check of the fast path are
not counted; loading the judge is, in the whole audit.
"""

import argparse
import os
import random
import resource
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import askew

SMOLVLM = "HuggingFaceTB/SmolVLM-256M-Instruct"


def read(shared, data, photos):
    """The dialogs about the first photos, and a photo that is not among those."""
    if data == "vqa":
        folder = Path(shared, "benchmarks")
        answers = folder / "vqa_annotations.json"
        dialogs = askew.load(folder / "vqa_questions.json", answers_file=answers, images=folder / "photos")
    else:
        dialogs = askew.load(Path(shared, "visdial/photos.json"), images=Path(shared, "visdial/photos"))
    *chosen, spare = list(dict.fromkeys(dialog.image for dialog in dialogs))[: photos + 1]
    return [dialog for dialog in dialogs if dialog.image in chosen], spare


def timed(function, *arguments, **keywords):
    started = time.perf_counter()
    return function(*arguments, **keywords), time.perf_counter() - started


def timed_audit(dialogs, spare_photo, model, **options):
    """Returns each query with its reply, the seconds in the model, and those of the whole audit."""
    model.function([askew.Query(0, spare_photo, "", (), "What is it?", ())])
    asked, seconds = [], []

    def function(queries):
        replies, taken = timed(model.function, queries)
        asked.extend(zip(queries, replies, strict=True))
        seconds.append(taken)
        return replies

    with tempfile.TemporaryDirectory() as out:
        _, whole = timed(askew.audit, dialogs, replace(model, function=function), out=out, answers="free", **options)
    return asked, sum(seconds), whole


def generate(name, queries, batch_size, max_tokens, device, dtype):
    """Plain transformers. Returns the answers and the seconds."""
    import transformers

    from askew.data.photos import open_photo
    from askew.models.chat import Prompts

    processor = transformers.AutoProcessor.from_pretrained(name, do_image_splitting=False, padding_side="left")
    network = transformers.AutoModelForImageTextToText.from_pretrained(name, dtype=dtype).to(device)

    def content(part):
        return {"type": "text", "text": part} if isinstance(part, str) else {"type": "image", "image": open_photo(part)}

    def answer(batch):
        chats = [[{"role": m.role, "content": [*map(content, m.parts)]} for m in Prompts().chat(q)] for q in batch]
        options = {"tokenize": True, "return_dict": True, "return_tensors": "pt", "processor_kwargs": {"padding": True}}
        inputs = processor.apply_chat_template(chats, add_generation_prompt=True, **options).to(device, network.dtype)
        tokens = network.generate(**inputs, do_sample=False, max_new_tokens=max_tokens)
        return processor.batch_decode(tokens[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    batches = [queries[start : start + batch_size] for start in range(0, len(queries), batch_size)]
    if device != "cpu":
        answer(batches[0])  # a GPU's first pass is slow
    return timed(lambda: [text.strip() for batch in batches for text in answer(batch)])


def against_generate(name, model, asked, seconds, sample, batch_size=1):
    start = random.Random(0).randrange(max(1, len(asked) - sample))
    # Neighbours are about equally long, so a batch of them has little padding.
    chosen = asked[start : start + sample] if batch_size > 1 else random.Random(0).sample(asked, sample)
    queries, ours = zip(*chosen, strict=True)
    model.release()
    setup = model.details["max_tokens"], model.details["device"], model.settings["dtype"]
    theirs, their_seconds = generate(name, queries, batch_size, *setup)
    each, same = their_seconds / len(queries), sum(a == b for a, b in zip(ours, theirs, strict=True))
    ratio = each / (seconds / len(asked))
    print(f"generate, {batch_size} at a time: {each:.3f} s a wording; askew is {ratio:.1f} times faster")
    print(f"  {same} of {len(queries)} answers are the same")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared")
    parser.add_argument("data", choices=["vqa", "visdial"])
    parser.add_argument("--model", default=SMOLVLM, help="a model of SmolVLM's family")
    parser.add_argument("--photos", type=int, default=3)
    parser.add_argument("--sample", type=int, default=4, help="wordings for `generate`")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as os.environ["ASKEW_CACHE"], tempfile.TemporaryDirectory() as folder:
        dialogs, spare = read(options.shared, options.data, options.photos)
        suite = askew.reword(dialogs, out=Path(folder, "suite.jsonl"))
        model = askew.load_model(f"hf:{options.model}")
        asked, seconds, whole = timed_audit(dialogs, spare, model, suite=suite)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"askew: {seconds / len(asked):.3f} s for each of {len(asked)} wordings")
    print(f"  the model has {seconds:.0f} s of the audit's {whole:.0f} s; at most {peak:.1f} GB")
    if options.sample:
        against_generate(options.model, model, asked, seconds, options.sample)


if __name__ == "__main__":
    main()
