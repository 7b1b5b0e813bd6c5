"""One call of a Triton kernel: its arguments, the names of its tile, and whether it is a GEMM at all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rooftile._hooks import names
from rooftile._hooks.names import fold, matching, stem
from rooftile._hooks.refusals import NotModelled
from rooftile._hooks.source import Source
from rooftile._hooks.tensors import plain_value, tensors_of, whole_number
from rooftile._hooks.tiles import TileNames

Size = str | int | Callable[[Mapping[str, Any]], int]

NAME_THE_SIZES = "If it is one GEMM, name its sizes, as in prune(m=..., n=..., k=...)."


@dataclass(frozen=True)
class Launch:
    """One call of a kernel. `given` has the user's names for sizes, operands and tile parameters."""

    arguments: Mapping[str, Any]
    given: Mapping[str, Size]
    source: Source | None

    def is_declared_gemm(self) -> bool:
        """Whoever names a kernel's sizes or operands says that it is a GEMM."""
        return any(key in self.given for key in "mnkab")

    def value(self, key: str) -> object:
        """Of what the user gave for `key`."""
        given = self.given[key]
        if not isinstance(given, str):
            return given(self.arguments) if callable(given) else given
        if given not in self.arguments:
            raise NotModelled(f'It has no argument "{given}", which was named as {key}.')
        return self.arguments[given]

    def numbers(self) -> dict[str, int]:
        values = {name: plain_value(value) for name, value in self.arguments.items()}
        return {name: value for name, value in values.items() if type(value) is int}

    def sizes(self) -> dict[str, int]:
        """Those of m, n, k, batch and groups that the user gave, or that an argument is named for."""
        numbers = self.numbers()
        sizes = {}
        for key, usual in names.SIZES.items():
            if key in self.given:
                sizes[key] = whole_number(self.value(key), key)
            elif found := matching(numbers, usual):
                sizes[key] = numbers[found[0]]
        return sizes

    def grouping_argument(self) -> str | None:
        """One that assigns rows to groups, such as `expert_ids`."""
        return next((name for name in self.arguments if stem(name) in names.GROUPING), None)

    def tile_names(self, configs: Sequence[Mapping[str, object]]) -> TileNames:
        tuned = dict.fromkeys(key for config in configs for key in config)
        # `bk` and `sk` are strides as often as not.
        passed = {name: value for name, value in self.numbers().items() if len(name) > 2 or name.isupper()}
        keys, fixed = {}, {}
        for parameter, usual in names.TILE.items():
            given = self.given.get(parameter)
            found = matching(tuned, usual) if given is None else [key for key in tuned if key == given]
            if len(found) > 1:
                raise NotModelled(f"Either of {found[0]} and {found[1]} could be {parameter}. Name it.")
            if found:
                keys[parameter] = found[0]
            if given is not None and not found:
                fixed[parameter] = whole_number(self.value(parameter), parameter)
            elif constant := [name for name in found or matching(passed, usual) if name in passed]:
                fixed[parameter] = passed[constant[0]]
            elif not found and parameter in names.SIDES:
                raise NotModelled(
                    f"It has no {parameter.upper()} by any usual name, so it may be no GEMM. If it is one, "
                    f'name that side of its tile, as in prune({parameter}="...").'
                )
        return TileNames(keys, fixed)


def check_is_gemm(launch: Launch, tile: TileNames) -> None:
    """Refuses kernels that resemble a GEMM."""
    if launch.is_declared_gemm():
        return
    stems = {stem(name): name for name in launch.arguments}
    for kind, marks in names.OTHER_KERNELS.items():
        if mark := next((stems[mark] for mark in marks if mark in stems), None):
            raise NotModelled(f"Its argument {mark} suggests {kind}. {NAME_THE_SIZES}")
    if {"q", "k", "v"} <= set(map(stem, tensors_of(launch.arguments))):
        raise NotModelled(f"Its tensors q, k and v suggest attention. {NAME_THE_SIZES}")

    source = launch.source
    if source is None:
        return
    if source.products == 0 and "load" in source.calls:
        raise NotModelled(f"It does not call tl.dot. {NAME_THE_SIZES}")
    if source.products > 1:
        raise NotModelled(f"Its loop multiplies {source.products} pairs of tiles. {NAME_THE_SIZES}")

    def loops_over(side: str) -> bool:
        spellings = (
            *names.SIZES[side],
            *names.TILE[f"block_{side}"],
            fold(tile.keys.get(f"block_{side}", "")),
        )
        return bool(matching(source.loop_names, spellings))

    if (loops_over("m") or loops_over("n")) and not loops_over("k"):
        raise NotModelled(f"Its loop does not run along K. {NAME_THE_SIZES}")
