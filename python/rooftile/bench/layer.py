"""One GPU's share of a mixture-of-experts layer."""

from collections.abc import Hashable
from typing import NamedTuple

from rooftile.bench.gpu import bits_of


class Layer(NamedTuple):
    """Its fields are Rooftile's columns, but for the last."""

    tokens: int
    hidden: int
    intermediate: int
    experts: int
    top_k: int
    tp: int
    ep: int
    dtype: str
    b_dtype: str
    scales: str
    group_size: int | None
    zero_points: bool
    gated: bool
    routing: str
    part: str
    engine: str
    rows_of_experts: tuple[int, ...]  # Of each of this GPU's experts that has some.

    def __str__(self) -> str:
        types = self.dtype if self.dtype == self.b_dtype else f"{self.dtype} by {self.b_dtype}"
        usual = {"scales": "none", "tp": 1, "ep": 1, "routing": "uniform", "part": "layer"}
        words = [f"{name}={getattr(self, name)}" for name in usual if getattr(self, name) != usual[name]]
        sizes = f"tokens={self.tokens} top {self.top_k} of {self.experts} {self.hidden}x{self.intermediate}"
        return " ".join(["MoE", sizes, types, *words])

    @property
    def rows(self) -> int:
        """Of all ranks."""
        return self.tokens * self.top_k

    @property
    def local_experts(self) -> int:
        return self.experts // self.ep

    @property
    def quantises(self) -> bool:
        return bits_of(self.dtype) == 8

    @property
    def out_dtype(self) -> str:
        return "bf16" if self.quantises else self.dtype

    @property
    def kernel_scales(self) -> str:
        """The kernel's SCALES. A narrow type with none in the loop has one for each channel and token."""
        if self.scales != "none":
            return "block" if self.quantises else "group"
        return {4: "group", 8: "channel"}.get(bits_of(self.b_dtype), "none")

    @property
    def sorts(self) -> bool:
        """With few enough rows, vLLM gives each a tile of its own."""
        may_skip = self.engine == "vllm" and self.ep == 1 and (self.quantises or self.scales == "none")
        return not may_skip or 4 * self.rows > self.experts

    def cells(self) -> dict[str, object]:
        left_out = ("rows_of_experts", *(("group_size", "zero_points") if self.scales == "none" else ()))
        return {"op": "moe"} | {name: value for name, value in self._asdict().items() if name not in left_out}

    def kernel_key(self) -> Hashable:
        return (self.top_k, self.dtype, self.b_dtype, self.scales)
