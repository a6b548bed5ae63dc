"""Loading a Hugging Face chat model, with or without vision."""

import torch
import transformers

from askew.core.errors import InputError
from askew.models.chat import Wording
from askew.models.contract import Model, Pruner
from askew.models.hf.model import ChatModel
from askew.models.hf.template import Template
from askew.pretrained.hub import choose_device, identity, pretrained

OPTION = "--model hf:FOLDER"


def load(
    name: str,
    *,
    device: str,
    dtype: str,
    wording: Wording,
    scoring: str,
    max_tokens: int,
    split_images: bool,
    fast: bool,
) -> Model:
    if dtype not in ("float32", "float16", "bfloat16"):
        raise InputError(f"--dtype is float32, float16 or bfloat16, not {dtype}")
    place = choose_device(device)
    config = pretrained(transformers.AutoConfig.from_pretrained, name, OPTION)
    sees = hasattr(config, "vision_config")
    reader = transformers.AutoProcessor if sees else transformers.AutoTokenizer
    processor = pretrained(reader.from_pretrained, name, OPTION)
    if not getattr(processor, "chat_template", None):
        raise InputError(f"hf:{name} has no chat template; use its instruction-tuned version, or wrap it in Python")
    if sees and hasattr(processor.image_processor, "do_image_splitting"):
        processor.image_processor.do_image_splitting = split_images
    architecture = transformers.AutoModelForImageTextToText if sees else transformers.AutoModelForCausalLM
    network = pretrained(architecture.from_pretrained, name, OPTION, dtype=getattr(torch, dtype)).to(place).eval()
    tolerance = 1e-3 if dtype == "float32" else 0.5
    template = Template(processor, wording, sees)
    chat = ChatModel(network, template, scoring=scoring, max_tokens=max_tokens, tolerance=tolerance, fast=fast)
    return Model(
        f"hf:{name}",
        chat,
        batch_size=32,
        settings={
            "name": f"hf:{identity(name)}",
            "dtype": dtype,
            **wording._asdict(),
            "max_tokens": max_tokens,
            "scoring": scoring,
            "split_images": split_images,
        },
        details=chat.details,
        tolerance=tolerance,
        needs_photo=sees,
        deterministic=True,
        pruner=Pruner(chat.bounds, batch_size=8) if fast and scoring == "sum" else None,
    )
