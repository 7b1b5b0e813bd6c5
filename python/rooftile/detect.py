"""Finding the GPU from PyTorch or Triton."""

import functools

from rooftile._ask import report_of
from rooftile._device import Device
from rooftile._errors import RooftileError, warn

__all__ = ["current_device"]

# The keys of the request `identify`, with each library's name for them. PyTorch's `shared_memory_per_block`
# is the 48 KiB that a kernel gets without asking, and Triton asks.
_TORCH_PROPERTIES = {
    "sms": "multi_processor_count",
    "dram_bytes": "total_memory",
    "l2_bytes": "L2_cache_size",
    "shared_bytes_per_block": "shared_memory_per_block_optin",
    "shared_bytes_per_sm": "shared_memory_per_multiprocessor",
    "threads_per_sm": "max_threads_per_multi_processor",
    "clock_khz": "clock_rate",
    "memory_clock_khz": "memory_clock_rate",
    "memory_bus_bits": "memory_bus_width",
}
_TRITON_PROPERTIES = {
    "sms": "multiprocessor_count",
    "shared_bytes_per_block": "max_shared_mem",
    "clock_khz": "sm_clock_rate",
    "memory_clock_khz": "mem_clock_rate",
    "memory_bus_bits": "mem_bus_width",
}


def current_device(index: int | None = None) -> Device:
    """The GPU that PyTorch is using, or else Triton. `index` chooses another, as in `cuda:1`.

    A GPU that the catalogue lacks is built from the driver's properties and the nearest card's figures. A
    `RooftileWarning` says so, once for each kind of GPU. A MIG slice or a partition is its card, scaled, and
    a driver that only compiles gives a common card of its target.

    Raises:
        RooftileError: Neither library finds a GPU, or it has no matrix units.
    """
    faults = []
    for library, describe in (("PyTorch", _ask_torch), ("Triton", _ask_triton)):
        try:
            properties = describe(index)
        except Exception as fault:  # Each build has its own way to say that there is no GPU.
            faults.append(f"{library}: {str(fault).strip().rstrip('.')}")
        else:
            return _identify(**properties)
    raise RooftileError(
        f'No GPU was found ({"; ".join(faults)}). Name one, as in device="h100-sxm".',
        "unknown_device",
        "device",
    )


def _ask_torch(index: int | None) -> dict[str, str | int]:
    import torch

    card = torch.cuda.get_device_properties(torch.cuda.current_device() if index is None else index)
    # CUDA builds put the card's name here.
    target = str(getattr(card, "gcnArchName", ""))
    arch = target.partition(":")[0] if target.startswith("gfx") else f"sm_{card.major}{card.minor}"
    figures = {key: getattr(card, name, None) for key, name in _TORCH_PROPERTIES.items()}
    return {"name": card.name, "arch": arch, **_reported(figures)}


def _ask_triton(index: int | None) -> dict[str, str | int]:
    from triton.runtime import driver

    target = driver.active.get_current_target()
    arch = f"sm_{target.arch}" if target.backend == "cuda" else str(target.arch)
    # A driver that only compiles has a target, and no device to ask.
    if not hasattr(driver.active, "utils"):
        return {"arch": arch}
    card = driver.active.utils.get_device_properties(
        driver.active.get_current_device() if index is None else index
    )
    return {"arch": arch, **_reported({key: card.get(name) for key, name in _TRITON_PROPERTIES.items()})}


def _reported(figures: dict[str, object]) -> dict[str, int]:
    """Older releases lack some figures, and drivers give zero for what they do not know."""
    return {key: value for key, value in figures.items() if isinstance(value, int) and value > 0}


@functools.cache
def _identify(**properties: str | int) -> Device:
    report = report_of("identify", threads=None, **properties)
    if report.notice:
        warn(report.notice)
    return Device(report.profile)
