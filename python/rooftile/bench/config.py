"""A config, and what can come of trying it. Results hold these, so neither needs PyTorch."""

from typing import Literal, NamedTuple

AMD_OPTIONS = ("waves_per_eu", "matrix_instr_nonkdim", "kpack")
Status = Literal["timed", "checked", "wrong", "failed", "unreached"]


class Config(NamedTuple):
    """A kernel's parameters, under the names of Rooftile's columns, and AMD's options under Triton's."""

    block_m: int
    block_n: int
    block_k: int
    stages: int
    warps: int
    split_k: int = 1
    group_m: int = 8
    instruction: str = ""  # For the CSV file only.
    schedule: str = ""
    waves_per_eu: int | None = None
    matrix_instr_nonkdim: int | None = None
    kpack: int | None = None

    def __str__(self) -> str:
        return (
            f"{self.block_m}x{self.block_n}x{self.block_k}, stages={self.stages}, warps={self.warps}, "
            f"split_k={self.split_k}, group_m={self.group_m}"
        ) + (f", instruction={self.instruction}" if self.instruction else "")

    def cells(self) -> dict[str, object]:
        cells = {name: value for name, value in self._asdict().items() if name not in AMD_OPTIONS}
        return cells | {"cluster_m": 1, "cluster_n": 1}

    def launch_options(self, arch: str) -> dict[str, object]:
        amd = {name: getattr(self, name) for name in AMD_OPTIONS if arch.startswith("gfx")}
        options = {name: value for name, value in amd.items() if value is not None}
        return options | {"num_stages": self.stages, "num_warps": self.warps}
