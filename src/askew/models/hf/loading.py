"""Loading a Hugging Face chat model, with or without vision."""

from typing import Any

from jinja2 import TemplateError

from askew.core.errors import InputError, describe
from askew.models.contract import Model, Pruner
from askew.models.hf.checkpoint import Checkpoint
from askew.models.hf.model import ChatModel
from askew.models.hf.settings import HfSettings
from askew.models.hf.template import Photos, Template

DEFAULT_MAX_PIXELS = 1_000_000  # about 1,300 tokens in Qwen2.5-VL


def load(name: str, settings: HfSettings) -> Model:
    checkpoint = Checkpoint(name, settings)
    processor = checkpoint.processor()
    if not getattr(processor, "chat_template", None):
        raise InputError(f"hf:{name} has no chat template; use its instruction-tuned version, or wrap it in Python")
    photos = _photos(processor.image_processor, settings) if checkpoint.sees else Photos()
    try:
        template = Template(processor, settings.wording, checkpoint.sees, photos)
    except TemplateError as error:  # some refuse a system prompt
        raise InputError(f"the chat template of hf:{name} refuses the chat ({describe(error)})") from error
    chat = ChatModel(checkpoint.network, template, settings)
    return Model(
        f"hf:{name}",
        chat,
        settings={
            "name": f"hf:{checkpoint.identity()}",
            "dtype": settings.dtype,
            **settings.wording._asdict(),
            "max_tokens": settings.max_tokens,
            "scoring": settings.scoring,
            "split_images": settings.split_images,
            "max_pixels": photos.max_pixels,
            "processor": photos.options,
            "trust_remote_code": settings.trust_remote_code,
        },
        details=chat.details,
        tolerance=settings.tolerance,
        needs_photo=checkpoint.sees,
        deterministic=True,
        pruner=Pruner(chat.bounds, batch_size=8) if settings.scoring == "sum" and not settings.plain_passes else None,
        release=chat.release,
    )


def _photos(image_processor: Any, settings: HfSettings) -> Photos:
    switches = [name for name in ("do_image_splitting", "crop_to_patches") if hasattr(image_processor, name)]
    # These give a larger photo more tokens, almost without limit. The others scale it to a size of their own.
    grows = hasattr(image_processor, "merge_size") or hasattr(image_processor, "image_grid_pinpoints")
    cap = DEFAULT_MAX_PIXELS if grows and settings.max_pixels is None else settings.max_pixels
    return Photos(cap or None, dict.fromkeys(switches, settings.split_images))
