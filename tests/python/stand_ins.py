"""Stand-ins for what the hooks meet: GPUs' properties, Triton's driver and configs, and tensors."""

import itertools
import math
from dataclasses import dataclass
from types import SimpleNamespace


def card(name, capability, sms, **more):
    """As `torch.cuda.get_device_properties` gives it."""
    major, minor = divmod(capability, 10)
    known = {"name": name, "major": major, "minor": minor, "multi_processor_count": sms, "gcnArchName": name}
    return SimpleNamespace(**known | {"shared_memory_per_block": 49152} | more)


H100 = card(
    "NVIDIA H100 80GB HBM3", 90, 132, total_memory=85_000_000_000, warp_size=32,
    shared_memory_per_block_optin=232448,
)  # fmt: skip
L40S = card("NVIDIA L40S", 89, 142)
A4000 = card(
    "NVIDIA RTX A4000", 86, 48, L2_cache_size=4 << 20, clock_rate=1_560_000, memory_clock_rate=7_000_000,
    memory_bus_width=256, shared_memory_per_block_optin=101376,
)  # fmt: skip


def cuda_with(*cards):
    return SimpleNamespace(get_device_properties=lambda index: cards[index], current_device=lambda: 0)


class CompilingDriver:
    """Enough of Triton's driver to compile for a target."""

    def __init__(self, target):
        self.get_current_target = lambda: target
        # Triton keeps a kernel's compiler and binaries by device.
        self.get_current_device = lambda: str(target.arch)
        self.get_current_stream = lambda device: 0


@dataclass(eq=False)
class Config:
    kwargs: dict
    num_warps: int = 4
    num_stages: int = 3
    num_ctas: int = 1
    pre_hook: object = None


def space(sides=("BLOCK_M", "BLOCK_N", "BLOCK_K"), make=Config, **more):
    """108 configs, of which some launch on no GPU."""
    tiles = itertools.product((64, 128, 256), (64, 128, 256), (32, 64, 128))
    return [
        make(dict(zip(sides, tile, strict=True), **more), num_warps=warps, num_stages=stages)
        for tile, warps, stages in itertools.product(tiles, (4, 8), (3, 5))
    ]


class Tensor:
    def __init__(self, *shape, dtype="float16", gpu=None):
        self.shape = shape
        self.dtype = f"torch.{dtype}"
        self.device = SimpleNamespace(type="cpu" if gpu is None else "cuda", index=gpu)
        self._strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))

    def stride(self):
        return self._strides

    def t(self):
        self.shape, self._strides = self.shape[::-1], self._strides[::-1]
        return self


def descriptor(*shape):
    base = Tensor(*shape)
    return SimpleNamespace(base=base, shape=shape, strides=base.stride(), block_shape=[1, 1])
