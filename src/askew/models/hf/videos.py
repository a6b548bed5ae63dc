"""Processors without their video part, which askew never uses and which cannot be loaded without torchvision."""

from types import SimpleNamespace
from typing import Any


def takes_videos(processor_class: Any) -> bool:
    return bool(processor_class.get_attributes()[-1] == "video_processor")


def photos_only(processor_class: Any) -> Any:
    """A subclass that neither loads nor checks a video processor. It takes `video_processor=None`."""
    parts = processor_class.get_attributes()[:-1]
    members = {
        "get_attributes": classmethod(lambda _: parts),
        "video_processor": SimpleNamespace(num_frames=None, fps=None),  # SmolVLM2 reads these for every chat
    }
    return type(processor_class.__name__, (processor_class,), members)
