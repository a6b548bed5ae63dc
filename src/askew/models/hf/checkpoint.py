"""A model's files, on the hub or in a folder: a whole checkpoint, or a LoRA adapter and the checkpoint under it."""

import json
import logging
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers.utils import find_adapter_config_file, has_file

from askew.core.errors import InputError
from askew.models.hf.packed import pack
from askew.models.hf.settings import HfSettings
from askew.models.hf.videos import photos_only, takes_videos
from askew.pretrained.hub import choose_device, identity, pretrained, require_weights, whole_network

log = logging.getLogger("askew")
OPTION = "--model hf:FOLDER"


class Checkpoint:
    def __init__(self, name: str, settings: HfSettings) -> None:
        self._name, self._settings = name, settings
        self._device = choose_device(settings.device)
        if settings.device_map:
            _require("accelerate", "--device-map")
        self._base = self._adapted() or name
        self._config = config = self._load(transformers.AutoConfig.from_pretrained, self._base)
        listed = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
        self.sees = listed or hasattr(config, "vision_config")
        # Custom code often files a vision model under language models.
        custom = getattr(config, "auto_map", {})
        vision = listed or (self.sees and "AutoModelForCausalLM" not in custom)
        self._architecture = transformers.AutoModelForImageTextToText if vision else transformers.AutoModelForCausalLM

    def identity(self) -> str:
        return " on ".join(map(identity, dict.fromkeys([self._name, self._base])))

    def processor(self) -> Any:
        """An adapter's own, if it was saved with one. A text model's is its tokenizer."""
        source = self._name if self._adapter_has("tokenizer_config.json") else self._base
        if not self.sees:
            return self._load(transformers.AutoTokenizer.from_pretrained, source)
        whole = source == self._base or self._adapter_has("processor_config.json", "preprocessor_config.json")
        processor = self._load(self._read_processor, source if whole else self._base)
        if not whole:
            processor.tokenizer = self._load(transformers.AutoTokenizer.from_pretrained, source)
        if not hasattr(processor, "image_processor"):
            raise InputError(f"hf:{self._name} has no processor for photos; save the processor beside the weights")
        return processor

    def network(self) -> Any:
        settings = self._settings
        network, unused = whole_network(
            self._architecture,
            self._base,
            OPTION,
            dtype=getattr(torch, settings.dtype),
            device_map=settings.device_map,
            trust_remote_code=settings.trust_remote_code,
        )
        if self._base != self._name:
            found = pretrained(lambda path, **_: network.load_adapter(path), self._name, OPTION)
            require_weights(self._name, found.missing_keys, found.unexpected_keys)
            unused = [*unused, *found.unexpected_keys]
        if unused:
            log.warning("hf:%s has %d weights that go unused, such as %s.", self._name, len(unused), min(unused))
        if not settings.device_map:
            network.to(self._device)
            if not settings.plain_passes:
                pack(network)
        return network.eval()

    def _load(self, load: Callable[..., Any], name: str, **arguments: Any) -> Any:
        return pretrained(load, name, OPTION, trust_remote_code=self._settings.trust_remote_code, **arguments)

    def _read_processor(self, path: str, **arguments: Any) -> Any:
        usual = transformers.PROCESSOR_MAPPING.get(type(self._config), None)
        if usual and takes_videos(usual) and "AutoProcessor" not in getattr(self._config, "auto_map", {}):
            return photos_only(usual).from_pretrained(path, video_processor=None, **arguments)
        return transformers.AutoProcessor.from_pretrained(path, **arguments)

    def _adapted(self) -> str | None:
        """If this is an adapter, the name of the model that it was trained on."""

        def read(path: str, **_: Any) -> Any:
            found = find_adapter_config_file(path)
            return found and dict(json.loads(Path(found).read_bytes()))

        if (adapter := pretrained(read, self._name, OPTION)) is None:
            return None
        _require("peft", f"hf:{self._name} is an adapter, which")
        if not (base := adapter.get("base_model_name_or_path")):
            raise InputError(f"hf:{self._name}: adapter_config.json names no base_model_name_or_path")
        return str(base)

    def _adapter_has(self, *files: str) -> bool:
        def has(path: str, **_: Any) -> bool:
            return any(has_file(path, file) for file in files)

        return self._base != self._name and bool(pretrained(has, self._name, OPTION))


def _require(package: str, what: str) -> None:
    if find_spec(package) is None:
        raise InputError(
            f"{what} needs the extra `hf`: pip install '.[hf]' in askew's folder, or pip install {package}"
        )
