"""A folder written by `askew train` or `askew import`, as a model under test."""

from functools import partial
from pathlib import Path

from askew.classic.folder import FILES, read_folder
from askew.classic.scoring import Scorer, check_features
from askew.core.catalogue import MODELS
from askew.models.contract import Model
from askew.pretrained.hub import choose_device
from askew.storage.cache import digest, file_digest


def load(path: Path, device: str) -> Model:
    stored = read_folder(path)
    stored.network.to(choose_device(device))
    entry = MODELS[stored.config.model]
    return Model(
        str(path),
        Scorer(stored),
        batch_size=64,
        settings={"name": entry.title, "files": digest([file_digest(path / file) for file in FILES])},
        details={"device": str(stored.network.device), "title": entry.title, "reads_image": entry.reads_image},
        vocabulary=frozenset(stored.vocabulary.words),
        deterministic=True,
        check_features=partial(check_features, stored.config, str(path)),
    )
