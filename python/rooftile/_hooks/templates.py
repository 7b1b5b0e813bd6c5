"""From the choices that TorchInductor has for a matmul to the best few of each Triton template's."""

import math
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from rooftile._device import Device
from rooftile._hooks.choose import Gemm, choose, has_tf32, installed_triton_release
from rooftile._hooks.propose import propose
from rooftile._hooks.refusals import Refusals
from rooftile._hooks.tensors import RESULT_TYPES, type_name
from rooftile._hooks.tiles import Options, TileNames
from rooftile.detect import current_device

Choice: TypeAlias = Any  # A `KernelTemplateChoice`.
Inputs: TypeAlias = Any  # An operation's `MMKernelInputs`.

_OPERATIONS = ("mm", "addmm", "bmm", "baddbmm", "int_mm", "scaled_mm")
_BLOCK_SCALED = "triton::scaled_mm_device_tma_main_loop_scaling"
# The TMA templates are persistent, but keep no tile of C in shared memory unless they store it by TMA too.
_FORMS = {
    "triton::mm": "plain",
    "triton::bmm": "plain",
    "triton::mm_persistent": "plain",  # Its loop over tiles is not flattened.
    "triton::mm_persistent_tma": "tma",
    "triton::scaled_mm_device_tma_epilogue_scaling": "tma",
    _BLOCK_SCALED: "tma",
}
_TILE = TileNames({"block_m": "BLOCK_M", "block_n": "BLOCK_N", "block_k": "BLOCK_K", "group_m": "GROUP_M"})


@dataclass(frozen=True, eq=False)
class TemplatePruner:
    top: int
    device: Device | None
    proposes: bool
    all_variants: bool
    refusals: Refusals = field(default_factory=Refusals)

    def prune(self, choices: list[Choice], inputs: Inputs, operation: str) -> list[Choice]:
        if operation not in _OPERATIONS:
            return choices
        try:
            if self.device is None and inputs.device().type != "cuda":
                return choices
            by_template: dict[str, list[Choice]] = {}
            for choice in choices:
                by_template.setdefault(choice.template.uid, []).append(choice)
            return [
                choice
                for template, own in by_template.items()
                for choice in (self._best(own, inputs) if template in _FORMS else own)
            ]
        except Exception as fault:  # Without Rooftile the compile would go ahead, so it must with it.
            self.refusals.warn(operation, f"TorchInductor's {operation}", fault)
            return choices

    def _best(self, choices: list[Choice], inputs: Inputs) -> list[Choice]:
        # Choices with a hint of their own are meant for other sizes than these.
        hinted = [choice for choice in choices if _options_of(choice).get("hint_override") is not None]
        choices = [choice for choice in choices if _options_of(choice).get("hint_override") is None]
        if not choices:
            return hinted
        device = self.device or current_device(inputs.device().index)
        gemm = self._gemm(choices[0], inputs, device)
        options = [_options_of(choice) for choice in choices]
        if self.proposes and gemm.options["form"] == "plain":
            for template, proposed in propose(options, _TILE, gemm, device, self.top, kept=()):
                choices.append(_like(choices[template], proposed, inputs))
                options.append(proposed)
        return [
            choices[at] for at in choose(options, _TILE, gemm, device, self.top, self.all_variants)
        ] + hinted

    def _gemm(self, choice: Choice, inputs: Inputs, device: Device) -> Gemm:
        """Of dynamic sizes it takes the hints, at which Inductor times its choices too."""
        template = choice.template.uid
        settings = {**_options_of(choice), **choice.extra_kwargs}
        operands = inputs.mat1mat2()
        indices = [[id(node) for node in inputs.nodes()].index(id(each)) for each in operands]
        renamed = {"fp32": "tf32"} if settings.get("ALLOW_TF32") and has_tf32(device) else {}
        dtype, b_dtype = (
            renamed.get(name, name) for name in (type_name(each.get_dtype()) for each in operands)
        )
        out_dtype = type_name(inputs.out_dtype())
        m, n, k = inputs.mnk_hinted()
        options = {
            "batch": math.prod(inputs.shapes_hinted()[indices[0]][:-2]),
            "dtype": dtype,
            "b_dtype": b_dtype,
            "out_dtype": out_dtype if out_dtype in RESULT_TYPES else None,
            "layout": "".join(_order(inputs.strides_hinted()[index]) for index in indices),
            "scales": "block" if template == _BLOCK_SCALED else None,
            "form": "persistent_tma" if settings.get("tma_store") else _FORMS[template],
            "triton_release": installed_triton_release(),
        }
        return Gemm(m, n, k, options)


def _order(strides: tuple[int, ...]) -> str:
    return "c" if strides[-2] == 1 and strides[-1] != 1 else "r"


def _options_of(choice: Choice) -> Options:
    options: Options = choice.params.to_kwargs()
    return options


def _like(template: Choice, options: Options, inputs: Inputs) -> Choice:
    from torch._inductor.virtualized import V

    # EVEN_K removes the masks along k, so it must hold for every size that a dynamic k may take.
    is_even = V.graph.sizevars.statically_known_multiple_of(inputs.mnk_symbolic()[2], options["BLOCK_K"])
    params = type(template.params)({**options, "EVEN_K": is_even})
    return type(template)(template.template, params, template.extra_kwargs, template.layout, template.inputs)
