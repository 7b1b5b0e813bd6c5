"""Asks the core which configs to time on a problem."""

import ast
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rooftile._ask import report_of
from rooftile._device import Device
from rooftile._errors import RooftileError
from rooftile.bench.config import AMD_OPTIONS, Config
from rooftile.bench.gemm import Problem
from rooftile.bench.gpu import INSTALLED_RELEASE, bits_of
from rooftile.bench.moe import LayerCase
from rooftile.bench.results import PICKS
from rooftile.bench.routing import rows_of_experts
from rooftile.bench.trial import Case, Trial

Request = dict[str, Any]
LAYER_OPTIONS = (
    "hidden",
    "intermediate",
    "experts",
    "top_k",
    "tp",
    "ep",
    "gated",
    "routing",
    "part",
    "engine",
)
MODEL_OPTIONS = ("device", "dtype", "tp", "ep", "engine")  # Those that bear on how a model's config is read.


class Plan(NamedTuple):
    case: Case
    predicted_us: dict[Config, float]  # Our picks come first, in their order.


def order_trials(plans: Sequence[Plan]) -> list[Trial]:
    """Every problem's picks, and then the rest by how near to its problem's best each is predicted to be."""
    losses = {}
    for case, predicted_us in plans:
        best_us = min(predicted_us.values())
        for place, (config, time_us) in enumerate(predicted_us.items()):
            losses[Trial(case, config)] = 0 if place < PICKS else time_us / best_us
    return sorted(losses, key=losses.__getitem__)


def names_file(text: str) -> bool:
    return text.endswith(".json") or os.path.exists(text)  # noqa: PTH110 - Path's raises for a long name.


def request_of(problem: object, options: Mapping[str, object], device: Device) -> Request:
    request: Request = {"device": device, "family": "triton", "triton_release": INSTALLED_RELEASE}
    request |= {name: value for name, value in options.items() if value is not None}
    if isinstance(problem, Mapping):
        return request | dict(problem)
    if isinstance(problem, os.PathLike) or (isinstance(problem, str) and names_file(problem)):
        path = Path(problem, "config.json") if Path(problem).is_dir() else Path(problem)
        of_model = {name: request.pop(name) for name in MODEL_OPTIONS if name in request}
        return {**report_of("moe_layer", path, **of_model).settings, **request, "device": device}
    if isinstance(problem, Sequence):
        return request | {"shape": problem if isinstance(problem, str) else "x".join(map(str, problem))}
    raise RooftileError(
        f'A problem cannot be of type {type(problem).__name__}. Give "MxNxK", (m, n, k) or a dict.'
    )


def is_layer(request: Request) -> bool:
    return any(name in request for name in LAYER_OPTIONS)


def ask_about(request: Request, command: str, **more: object) -> Any:  # noqa: ANN401
    return report_of(f"moe_{command}" if is_layer(request) else command, **(request | more))


def each_batch(request: Request) -> Iterator[Request]:
    """A request for each count of its `tokens`. A layer without any takes the engines' batch sizes."""
    if is_layer(request):
        # The engines run the rest of a layer in CUDA, so our Triton kernels for it would misfit the model.
        request = {"part": "gemms"} | request
    elif "tokens" not in request:
        yield request
        return
    cover = ask_about(request, "cover")
    for point in cover.points:
        if is_layer(request):
            yield request | {"tokens": point.tokens}
        else:
            sizes = {"m": point.tokens, "n": cover.problem.n, "k": cover.problem.k}
            yield request | sizes | {"shape": None, "tokens": None}


def problem_of(request: Request, ranking: Any) -> Problem:  # noqa: ANN401
    ask_about(request, "export", target="triton-bench", top=1)  # It refuses what the kernel lacks.
    if ranking.problem.quantises_a:
        raise RooftileError("The GEMM is timed alone. Leave quantises_a out.", field="quantises_a")
    return Problem(
        **{name: ranking.problem[name] for name in Problem._fields if ranking.problem[name] is not None}
    )


def layer_of(ranking: Any) -> LayerCase:  # noqa: ANN401
    layer, load = ranking.layer, ranking.load
    if layer.scales != "none" and bits_of(layer.b_dtype) > 8:
        raise RooftileError(
            "The MoE kernel scales only 8- and 4-bit weights. Leave scales out.", field="scales"
        )
    rows = rows_of_experts(
        load.rows_by_expert, layer.local_experts, round(load.touched), round(load.rows), layer.tokens
    )
    return LayerCase(**{name: layer[name] for name in LayerCase._fields[:-1]}, rows_of_experts=rows)


def case_of(request: Request, ranking: Any) -> Case:  # noqa: ANN401
    if ranking.family != "triton":
        raise RooftileError(f"Only Triton kernels are timed, and not {ranking.family}.", field="family")
    if ranking["layer" if is_layer(request) else "problem"].copies:
        raise RooftileError("Operands are timed cold. Leave copies out.", field="copies")
    return layer_of(ranking) if is_layer(request) else problem_of(request, ranking)


def amd_options(request: Request) -> list[dict[str, Any]]:
    """Those of each config of the `triton` export, which holds the ranking's configs in its order."""
    tree = ast.parse(ask_about(request, "export", target="triton").files[0].text)
    constants = [ast.literal_eval(node) for node in ast.walk(tree) if isinstance(node, ast.Dict)]
    return [{name: each[name] for name in AMD_OPTIONS if name in each} for each in constants]


def predictions(request: Request, ranking: Any) -> dict[Config, float]:  # noqa: ANN401
    on_amd = ranking.device.vendor == "amd"
    extras = amd_options(request) if on_amd else [{}] * len(ranking.configs)
    return {
        Config(
            **{name: config[name] for name in Config._fields if name in config}, **extra
        ): config.predicted_us
        for config, extra in zip(ranking.configs, extras, strict=True)
    }


def plan_problem(request: Request, top: int | str) -> Plan:
    """With `top` of "all", every kernel that the family offers follows the picks, at its best group_m."""
    short = request | {"top": PICKS if top == "all" else top}
    ranking = ask_about(short, "rank")
    plan = Plan(case_of(request, ranking), predictions(short, ranking))
    if top == "all":
        whole = request | {"top": ranking.candidates_scored, "portfolio": False}
        plan.predicted_us.update(predictions(whole, ask_about(whole, "rank")))
    return plan


def make_plans(
    problems: Sequence[object], options: Mapping[str, object], top: int | str, device: Device
) -> list[Plan]:
    batches = (batch for problem in problems for batch in each_batch(request_of(problem, options, device)))
    plans: dict[Case, Plan] = {}
    for plan in (plan_problem(batch, top) for batch in batches):
        plans.setdefault(plan.case, plan).predicted_us.update(plan.predicted_us)
    return list(plans.values())
