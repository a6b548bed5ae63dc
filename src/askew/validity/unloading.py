"""Freeing the memory that the validity check's networks take."""

import gc

from askew.pretrained import entailment, hub
from askew.pretrained.encoder import load_encoder
from askew.validity.checker import load_checker
from askew.validity.rewrites import load_rewrite_checker


def unload_networks() -> None:
    """All but the entailment network, which the judge uses too. They are loaded again if they are needed."""
    for load in (load_rewrite_checker, load_checker, load_encoder):
        load.cache_clear()
    hub.forget_helpers(keep=entailment.NAME)
    gc.collect()
