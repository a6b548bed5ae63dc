import json

import pytest

EVALSCOPE = "evalscope/custom_eval/multimodal"
# Each file with its options, and how many rounds it has.
FILES = [
    ("vqa_questions.json --answers-file vqa_annotations.json --images photos", 329),
    ("aokvqa_val.json --images photos", 52),
    ("coco_pope_adversarial.json --images photos", 30),
    ("llava_bench.jsonl --images photos", 90),
    ("vlmevalkit.tsv", 12),
    ("validation-00000-of-00001.parquet", 12),
    *((f"{EVALSCOPE}/mcq/example.{suffix} --images evalscope", 2) for suffix in ("jsonl", "tsv")),
    *(
        (f"{EVALSCOPE}/vqa/example_{n} --images evalscope", 5)
        for n in ("openai.jsonl", "openai.tsv", "placeholder.jsonl")
    ),
    ("llamafactory/mllm_demo.json", 12),
    ("ConvBench.xlsx --column question=The_first_turn_instruction --without image", 578),
]
MODEL = """
def reply(queries):
    assert all(query.image_id is None or query.image.is_file() for query in queries)
    return ["A"] * len(queries)
"""


@pytest.mark.parametrize(("data", "rounds"), FILES)
def test_a_published_file_is_prepared_evaluated_and_audited(cli, shared, tmp_path, monkeypatch, data, rounds):
    monkeypatch.chdir(shared / "benchmarks")
    prepared = cli("prepare", *data.split())
    assert prepared.status == 0
    assert f"Turns: {rounds};" in prepared.out
    (tmp_path / "model.py").write_text(MODEL)
    options = [*data.split(), "--model", f"{tmp_path}/model.py:reply", "--judge", "rule", "--limit", 2]
    for command, more in (("eval", []), ("audit", ["--families", "case,option-order"])):
        assert cli(command, *options, *more, "--out", tmp_path / command).status == 0
        records = list(map(json.loads, (tmp_path / command / "records.jsonl").read_text().splitlines()))
        assert [record["answer_before"] for record in records] == ["A", "A"]
