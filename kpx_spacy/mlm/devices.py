"""Where a model runs, and at which precision."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch

from kpx_spacy.errors import KpxError, check_choice

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
INT8 = "int8"  # only for rough engines: no user names it
_FLASH_GENERATIONS = range(8, 13)  # Ampere to Blackwell

log = logging.getLogger(__name__)
_warn_once = cache(log.warning)


def choose_device(name: str = "auto") -> torch.device:
    """The named device; `auto` is CUDA, else MPS, else the CPU."""
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        if available["cuda"] and (fault := _lack_of_kernels(torch.device("cuda"))):
            _warn_once(f"{fault} The CPU is used instead.")
            available["cuda"] = False
        return torch.device(next(kind for kind, is_there in available.items() if is_there))
    kind, _, index = name.partition(":")
    if kind not in available or not (index or "0").isdecimal():
        raise KpxError(f"Unknown device {name!r}. Choose one of: auto, cpu, cuda, cuda:N, mps.")
    if not available[kind] or (kind == "cuda" and int(index or 0) >= torch.cuda.device_count()):
        raise KpxError(f"PyTorch finds no device {name!r} on this machine. Use 'auto' or 'cpu'.")
    if kind == "cuda" and (fault := _lack_of_kernels(torch.device(name))):
        raise KpxError(f"{fault} Use the device 'cpu', or install a PyTorch built for this card.")
    return torch.device(name)


def _lack_of_kernels(device: torch.device) -> str | None:
    """PyTorch calls a card available even if it was built without code for it."""
    builds = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))
    card = torch.cuda.get_device_capability(device)
    # Machine code serves later cards of its own generation, and PTX ("compute") all later ones.
    if not builds or any(
        (int(major), int(minor)) <= card and (kind == "compute" or int(major) == card[0])
        for kind, major, minor in builds
    ):
        return None
    name = torch.cuda.get_device_name(device)
    return f"PyTorch {torch.__version__} has no kernels for the {name}."


def choose_precision(name: str, device: torch.device) -> str:
    """The named precision; `auto` is the fastest that the device computes natively."""
    check_choice("precision", name, ["auto", *DTYPES])
    if name != "auto":
        return name
    if device.type == "cuda":
        with torch.cuda.device(device):
            return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    if device.type == "mps":
        return "fp16"
    return "bf16" if _cpu_has_native_bf16() else "fp32"


def has_quick_int8(device: torch.device) -> bool:
    """With AVX2 or VNNI, int8 multiplies twice as fast as the CPU's best floating point.

    With AMX, bf16 is so quick that turning the inputs into integers would cost what it saves.
    """
    if device.type != "cpu" or not torch.backends.mkldnn.is_available():
        return False
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx2")) and not features.get("amx_bf16")


def _cpu_has_native_bf16() -> bool:
    # oneDNN also says yes where it only emulates bf16, which is slower than fp32; the CPU's flag
    # alone would ignore ONEDNN_MAX_CPU_ISA.
    return torch.cpu._is_avx512_bf16_supported() and onednn_has_bf16()


def onednn_has_bf16() -> bool:
    return torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def has_flash_attention(device: torch.device, dtype: torch.dtype, head_width: int) -> bool:
    """Whether one kernel can attend within rows of different lengths."""
    return (
        device.type == "cuda"
        and torch.version.hip is None
        and dtype != torch.float32
        and head_width in (32, 64, 128)
        and torch.backends.cuda.is_flash_attention_available()
        and torch.cuda.get_device_capability(device)[0] in _FLASH_GENERATIONS
    )


def to_device(values: np.ndarray, device: torch.device) -> torch.Tensor:
    """Only a copy from pinned memory lets the host go on while a GPU works off its queue."""
    tensor = torch.from_numpy(values)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def is_out_of_memory(error: Exception) -> bool:
    """Whether a smaller batch could succeed. Only CUDA has an exception class for this."""
    message = str(error)
    return (
        isinstance(error, torch.OutOfMemoryError | MemoryError)
        or "out of memory" in message
        or "can't allocate memory" in message
    )


@contextmanager
def enough_memory(device: torch.device, advice: str | None = None) -> Iterator[None]:
    """Explain it if memory runs out."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        way_out = "choose a smaller model" if device.type == "cpu" else "use the device 'cpu'"
        advice = advice or f"End other programs that use it, or {way_out}."
        raise KpxError(f"The device {device} ran out of memory. {advice}") from error
