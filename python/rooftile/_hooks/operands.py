"""Which of a launch's tensors are A, B and C, and how their shapes read as a GEMM's."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from rooftile._hooks import names
from rooftile._hooks.launch import Launch
from rooftile._hooks.names import stem
from rooftile._hooks.refusals import NotModelled
from rooftile._hooks.tensors import Matrix, Tensor, tensors_of


@dataclass(frozen=True)
class Operands:
    """The tensors of A, B and C, of those that were found, and their arguments' names."""

    tensors: dict[str, Tensor]
    arguments: dict[str, str]
    are_named: bool  # A and B were found by their names, and not by their positions.

    def are_known(self) -> bool:
        return all(role in self.tensors and None not in self.tensors[role].shape for role in "ab")

    def has_descriptors(self) -> bool:
        return any(tensor.is_descriptor for tensor in self.tensors.values())

    def gpu_index(self) -> int | None:
        return next((each.gpu_index for each in self.tensors.values() if each.gpu_index is not None), None)


def find_operands(launch: Launch) -> Operands:
    """The likeliest assignment whose shapes are a GEMM's, or else the likeliest of all."""
    assignments = list(_assignments(launch))
    readings = [(each, reading) for each in assignments if (reading := read_shapes(launch, each))]
    # With transposes, any of a GEMM's three matrices is the product of the others. A is usually [m, k].
    usual = [
        (each, reading)
        for each, reading in readings
        if each.are_named or reading.a.k_major != each.tensors["a"].is_transposed()
    ]
    return next((each for each, _ in usual + readings), assignments[0])


def _assignments(launch: Launch) -> Iterator[Operands]:
    """By the user's names, what the kernel stores to, the usual names, and last the arguments' order."""
    tensors = tensors_of(launch.arguments)
    known = {role: str(launch.given[role]) for role in names.OPERANDS if role in launch.given}
    for role, name in known.items():
        if name not in tensors:
            raise NotModelled(f'It has no tensor "{name}", which was named as {role}.')

    # A vector beside matrices is a bias or a scale, even if it is called `b`.
    matrices = [name for name, tensor in tensors.items() if tensor.is_matrix()]
    eligible = [
        name for name in (matrices if len(matrices) >= 2 else tensors) if not names.is_auxiliary(name)
    ]

    def take(role: str, candidates: list[str]) -> None:
        free = [name for name in candidates if name not in known.values()]
        if free and role not in known:
            known[role] = free[0]

    stored = [name for name in eligible if launch.source and name in launch.source.stored]
    take("c", stored if len(stored) == 1 else [])
    # Where the output has an operand's usual name, the other names mean nothing either.
    are_usual = stem(known.get("c", "")) not in names.OPERANDS["a"] + names.OPERANDS["b"]
    for role, usual in names.OPERANDS.items() if are_usual else ():
        take(role, [name for wanted in usual for name in eligible if stem(name) == wanted])

    are_named = "a" in known and "b" in known
    open_roles = [role for role in names.OPERANDS if role not in known]
    rest = [name for name in eligible if name not in known.values()]
    orders = [open_roles]
    if "c" in open_roles and len(rest) >= len(open_roles):
        # Square shapes fit either order. A type that is wider than both of the others is then the output's.
        first, *others = (tensors[name] for name in rest[: len(open_roles)])
        inputs = [tensors[name] for name in known.values()] + others
        is_output_first = len({each.dtype for each in inputs}) == 1 and first.bits() > inputs[0].bits()
        orders.insert(0 if is_output_first else 1, ["c", *open_roles[:-1]])
    choices = [known | dict(zip(order, rest, strict=False)) for order in orders]
    # In Y = W X, the weights have the m rows.
    if are_named and not launch.given.keys() & {"a", "b"}:
        choices.append(choices[0] | {"a": known["b"], "b": known["a"]})
    for chosen in choices:
        yield Operands({role: tensors[name] for role, name in chosen.items()}, chosen, are_named)


@dataclass(frozen=True)
class Reading:
    a: Matrix
    b: Matrix
    groups: int = 1  # Matrices of B that share A's rows, as experts do.


def read_shapes(launch: Launch, operands: Operands) -> Reading | None:
    """The likeliest reading of A and B that agrees with C, and with the sizes that have names."""
    a, b, c = map(operands.tensors.get, "abc")
    if not (a and b and a.is_matrix() and b.is_matrix()):
        return None
    c = c if c and c.is_matrix() else None
    # This settles a square B. Linear layers, experts and TMA kernels store it as [n, k].
    is_grouped = launch.grouping_argument() is not None or "groups" in launch.given
    is_linear = is_grouped or b.is_descriptor or stem(operands.arguments["b"]) in names.WEIGHTS
    k_last = is_linear and not b.is_transposed()
    sizes = launch.sizes()
    # A batch that shared A would have a C for each B.
    if is_grouped or (c and len(a.shape) == len(c.shape) == 2 < len(b.shape) and math.prod(b.shape[:-2]) > 1):
        return _read_grouped(launch, a, b, c, k_last)

    results = {(each.outer, each.depth) for each in c.matrices(k_last=True)} if c else None
    for left, right in itertools.product(
        a.matrices(k_last=True, flat_first=len(b.shape) == 2), b.matrices(k_last)
    ):
        read = {"m": left.outer, "n": right.outer, "k": left.depth}
        if (
            left.depth == right.depth
            and (left.batch == right.batch or 1 in (left.batch, right.batch))
            and all(sizes.get(key, size) == size for key, size in read.items())
            and (results is None or (left.outer, right.outer) in results)
        ):
            return Reading(left, right)
    return None


def _read_grouped(launch: Launch, a: Tensor, b: Tensor, c: Tensor | None, k_last: bool) -> Reading | None:
    """C's rows count, not A's: a fused MoE kernel reads each row of A once for each of its experts."""
    sizes = launch.sizes()
    if len(b.shape) == 2:  # The groups' matrices lie one below the other.
        groups = sizes.get("groups", 0)
        if groups < 1 or b.shape[0] % groups:
            return None
        b = b._replace(shape=(groups, b.shape[0] // groups, b.shape[1]))
    rows = sizes["m"] if "m" in launch.given else math.prod((c or a).shape[:-1])
    for left, right in itertools.product(a.matrices(k_last=True, flat_first=True), b.matrices(k_last)):
        if (
            left.depth == right.depth == sizes.get("k", left.depth)
            and right.outer == sizes.get("n", right.outer)
            and right.batch == math.prod(b.shape[:-2])
            and (c is None or c.shape[-1] == right.outer)
        ):
            return Reading(left._replace(batch=1, outer=rows), right._replace(batch=1), right.batch)
    return None
