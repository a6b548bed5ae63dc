"""Freeing the memory that the validity check's networks take."""

import ctypes
import gc
import platform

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
    if platform.libc_ver()[0] == "glibc":  # which keeps freed blocks of this size for itself
        ctypes.CDLL("libc.so.6").malloc_trim(0)
