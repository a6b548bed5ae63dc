"""Giving memory back to the system."""

import ctypes
import gc
import platform

import torch


def give_back() -> None:
    gc.collect()
    torch.cuda.empty_cache()
    if platform.libc_ver()[0] == "glibc":  # it would keep most of the freed weights' memory for this process
        ctypes.CDLL(None).malloc_trim(0)
