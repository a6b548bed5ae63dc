"""The options of an `hf:` model, with their defaults filled in. `load_model` says what each means."""

from dataclasses import dataclass

from askew.core.errors import InputError
from askew.models.chat import Wording

DEVICE_MAPS = ("auto", "balanced", "balanced_low_0", "sequential")
MIN_PIXELS = 32 * 32


@dataclass(frozen=True)
class HfSettings:
    wording: Wording
    scoring: str
    max_tokens: int
    device: str
    device_map: str | None
    dtype: str
    max_pixels: int | None  # None leaves it to the model's family, and 0 is no cap
    split_images: bool
    plain_passes: bool
    trust_remote_code: bool

    def __post_init__(self) -> None:
        if self.dtype not in ("float32", "float16", "bfloat16"):
            raise InputError(f"--dtype is float32, float16 or bfloat16, not {self.dtype}")
        if self.device_map not in (None, *DEVICE_MAPS):
            raise InputError(f"--device-map is one of {', '.join(DEVICE_MAPS)}, not {self.device_map}")
        if self.max_pixels and self.max_pixels < MIN_PIXELS:
            raise InputError(
                f"--max-pixels is width times height: at least {MIN_PIXELS}, or 0 for no cap; not {self.max_pixels}"
            )

    @property
    def tolerance(self) -> float:
        return 1e-3 if self.dtype == "float32" else 0.5
