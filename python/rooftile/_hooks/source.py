"""What a Triton kernel's source says of it. The autotuner does not tell its hooks the kernel."""

import ast
import functools
import inspect
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

Function = Callable[..., Any]

_PRODUCTS = ("dot", "dot_scaled")


def kernel_being_tuned() -> Function | None:
    """The function behind the autotuner that is calling, if one is."""
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != "prune_configs":
        frame = frame.f_back
    return getattr(frame.f_locals.get("self"), "base_fn", None) if frame else None


@dataclass(frozen=True)
class Source:
    """Of a kernel and the `triton.jit` functions that it calls."""

    defaults: dict[str, object]
    calls: frozenset[str]
    stored: frozenset[str]  # The names from which the addresses of its stores are computed.
    products: int  # The pairs of tiles that one iteration of its main loop multiplies.
    loop_names: frozenset[str]  # In the header of that loop.
    has_outer_loop: bool
    flattens: bool
    precision: object  # The constant that `tl.dot` is given, or None.


@functools.lru_cache(maxsize=256)
def read_source(kernel: Function) -> Source | None:
    """None for a kernel that is in no file, which the interpreter runs all the same."""
    try:
        main = _Body(kernel)
    except OSError:
        return None
    nodes = list(main.walk(main.tree))
    loops = [(body, node) for body, node in nodes if _is_loop(node) and body.products(node)]
    inner = [
        (body, loop)
        for body, loop in loops
        if not any(node is not loop and _is_loop(node) and of.products(node) for of, node in body.walk(loop))
    ]
    headers = [loop.iter if isinstance(loop, ast.For) else loop.test for _, loop in inner]  # type: ignore[attr-defined]
    constants = {
        node.arg: node.value.value
        for _, node in nodes
        if isinstance(node, ast.keyword) and isinstance(node.value, ast.Constant)
    }
    keywords = {node.arg for _, node in nodes if isinstance(node, ast.keyword)}
    parameters = inspect.signature(kernel).parameters.values()
    return Source(
        defaults={each.name: each.default for each in parameters if each.default is not each.empty},
        calls=frozenset(_called_name(node) for _, node in nodes),
        stored=_stored_names(main.tree),
        products=max(len(body.products(node)) for body, node in inner or [(main, main.tree)]),
        loop_names=frozenset(
            node.id for header in headers for node in ast.walk(header) if isinstance(node, ast.Name)
        ),
        has_outer_loop=len(inner) < len(loops),
        flattens="flatten" in keywords and constants.get("flatten") is not False,
        precision=constants.get("input_precision", constants.get("allow_tf32")),
    )


def _stored_names(tree: ast.AST) -> frozenset[str]:
    """Follows each store's address back through the kernel's assignments."""
    sources: dict[str, set[str]] = {}
    pending: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            sources.setdefault(node.targets[0].id, set()).update(_address_names(node.value))
        elif isinstance(node, ast.Call) and _called_name(node).startswith(("store", "atomic_")) and node.args:
            # A descriptor's own `store` takes a list of offsets.
            is_method = isinstance(node.args[0], ast.List | ast.Tuple)
            pending |= _address_names(node.func if is_method else node.args[0])
    stored: set[str] = set()
    while pending:
        stored |= pending
        pending = {source for name in pending for source in sources.get(name, ())} - stored
    return frozenset(stored)


def _address_names(node: ast.AST) -> set[str]:
    """Without the tensors that only supply a loaded index, or a type."""
    if _called_name(node) == "load" or getattr(node, "attr", "") in ("dtype", "type"):
        return set()
    own = {node.id} if isinstance(node, ast.Name) else set()
    return own.union(*map(_address_names, ast.iter_child_nodes(node)))


def _is_loop(node: ast.AST) -> bool:
    return isinstance(node, ast.For | ast.While)


def _called_name(node: ast.AST) -> str:
    """`dot` for `tl.dot(a, b)`, and nothing for a node that is no call."""
    callee = getattr(node, "func", None)
    return str(getattr(callee, "attr", getattr(callee, "id", "")))


class _Body:
    """A function's syntax tree, which leads on into the functions that it calls."""

    def __init__(self, function: Function, callers: tuple[Function, ...] = ()) -> None:
        self.tree: ast.AST = _parse(function)
        self._scope = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
        self._path = (*callers, function)

    def walk(self, root: ast.AST) -> Iterator[tuple["_Body", ast.AST]]:
        for node in ast.walk(root):
            yield self, node
            if helper := self._helper(node):
                yield from helper.walk(helper.tree)

    def products(self, node: ast.AST) -> set[str]:
        """The pairs of operands that are multiplied, along the branches that have most."""
        if isinstance(node, ast.Call) and _called_name(node) in _PRODUCTS:
            return {" ".join(map(ast.unparse, node.args[:2]))}
        if isinstance(node, ast.If):
            branches = (set().union(*map(self.products, branch)) for branch in (node.body, node.orelse))
            return max(branches, key=len)
        helper = self._helper(node)
        called = helper.products(helper.tree) if helper else set()
        return called.union(*map(self.products, ast.iter_child_nodes(node)))

    def _helper(self, node: ast.AST) -> "_Body | None":
        function = getattr(self._value(node.func), "fn", None) if isinstance(node, ast.Call) else None
        if not inspect.isfunction(function) or function in self._path:
            return None
        return None if function.__module__.startswith("triton.") else _Body(function, self._path)

    def _value(self, node: ast.AST) -> object:
        if isinstance(node, ast.Attribute):
            return getattr(self._value(node.value), node.attr, None)
        return self._scope.get(node.id) if isinstance(node, ast.Name) else None


@functools.lru_cache(maxsize=256)
def _parse(function: Function) -> ast.AST:
    """Without its decorators, whose keywords are not the kernel's."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    return ast.Module(getattr(definition, "body", []), [])
