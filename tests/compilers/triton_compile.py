"""Compiles matmuls with the installed Triton (3.4 to 3.6), without a GPU, and reports what each takes.

    python triton_compile.py [--binary] < cases.csv > usage.csv

The input's columns are the fields of triton_case.Case.
"""

import argparse
import contextlib
import csv
import io
import multiprocessing
import os
import re
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any
from unittest import mock

import triton
import triton.language as tl
from triton._C import libtriton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend
from triton_case import AnyCase, Case, MoeCase, Usage
from triton_kernel import matmul

RELEASE = tuple(int(part) for part in triton.__version__.split(".")[:2])
# By its path, as the package's native module is not built for these environments.
MOE_KERNEL = Path(__file__).resolve().parents[2] / "python/rooftile/bench/moe_kernel.py"
expert_gemm = runpy.run_path(str(MOE_KERNEL))["expert_gemm"]
TOOLS = Path(sys.executable).parent
BITS = {"fp64": 64, "fp32": 32, "tf32": 32, "bf16": 16, "fp16": 16, "fp8": 8, "int8": 8, "fp4": 4, "int4": 4}
MX_FORMATS = {"fp4": "e2m1", "fp8": "e4m3", "bf16": "bf16", "fp16": "fp16"}


def target_of(arch: str) -> GPUTarget:
    if arch.startswith("gfx"):
        return GPUTarget("hip", arch, 64 if arch.startswith("gfx9") else 32)
    return GPUTarget("cuda", int(arch[3:]), 32)


def element_type(dtype: str, arch: str) -> tl.dtype:
    if dtype == "fp8":
        # Each target's own fp8. Before sm_89, Triton converts e5m2 alone.
        names = {"gfx942": "fp8e4b8"} | dict.fromkeys(("sm_70", "sm_75", "sm_80", "sm_86"), "fp8e5")
        return tl.dtype(names.get(arch, "fp8e4nv"))
    return tl.dtype({"tf32": "fp32", "fp4": "uint8", "int4": "int8"}.get(dtype, dtype))


def specialised(
    kernel: triton.JITFunction,
    arch: str,
    pointers: Mapping[str, tl.dtype],
    sizes: Mapping[str, int],
    constants: Mapping[str, object],
) -> ASTSource:
    """The kernel as Triton's launcher specialises it for dense, aligned tensors of under 2 GiB."""
    constants = {name: size for name, size in sizes.items() if size == 1} | dict(constants)
    signature = dict.fromkeys(kernel.arg_names, "i32") | dict.fromkeys(constants, "constexpr")
    signature |= {
        name: "*" + str(kind).replace("uint", "u").replace("int", "i") for name, kind in pointers.items()
    }
    hints = dict.fromkeys(pointers, "DS") | {name: "D" for name, size in sizes.items() if size % 16 == 0}
    backend = make_backend(target_of(arch))
    attributes = {(kernel.arg_names.index(name),): backend.parse_attr(hint) for name, hint in hints.items()}
    return ASTSource(kernel, signature, constants, attributes)


def moe_source_of(case: MoeCase) -> ASTSource:
    half = tl.float16 if case.dtype == "fp16" else tl.bfloat16
    grouped = case.scales == "group"
    pointers = {
        "x": element_type(case.dtype, case.arch),
        "w": tl.uint8 if grouped else element_type(case.b_dtype, case.arch),
        "out": half,
        "w_scales": half if grouped else tl.float32,
        "zeros": tl.uint8,
    }
    pointers |= dict.fromkeys(("x_scales", "gates"), tl.float32)
    pointers |= dict.fromkeys(("order", "owners", "padded_rows"), tl.int32)
    sizes = dict.fromkeys(("n", "k", "x_stride", "w_stride", "expert_stride"), 4096)
    sizes |= dict.fromkeys(("expert_scale_stride", "expert_zero_stride"), 4096)
    sizes |= dict.fromkeys(("most_rows", "rows_in_use", "group_m"), 4097)  # They are not specialised.
    sizes["scale_stride"] = 56 if case.part == "up" else 32
    constants: dict[str, object] = {
        "BM": case.block_m,
        "BN": case.block_n,
        "BK": case.block_k,
        "COPIES": 8 if case.part == "up" else 1,
        "SCALES": case.scales,
        "BITS": BITS[case.b_dtype],
        "GROUP": case.group_size,
        "GROUP_COLUMNS": case.group_size,
        "ZERO_POINTS": bool(case.zero_points),
        "SWAPPED": case.arch == "sm_90" and case.dtype == "fp8" and case.block_m < 64 <= case.block_n,
        "WEIGHTED": case.part == "down",
        "PRECISION": None,
    }
    if BITS[case.dtype] == 16:
        del pointers["x_scales"]
        constants["x_scales"] = None
    # The engines' kernel for grouped weights has the sizes as constants.
    if grouped:
        constants |= {name: sizes.pop(name) for name in ("n", "k")}
    return specialised(expert_gemm, case.arch, pointers, sizes, constants)


def source_of(case: Case | MoeCase) -> ASTSource:
    if isinstance(case, MoeCase):
        return moe_source_of(case)
    math = max(case.dtype, case.b_dtype, key=BITS.__getitem__)
    mx = case.scales == "mx" or "fp4" in (case.dtype, case.b_dtype)
    accumulator = tl.int32 if math == "int8" and case.scales == "none" else tl.float32
    accumulator = tl.float64 if math == "fp64" else accumulator
    # The parts of a split are summed in a buffer of the accumulator's type.
    out = accumulator if case.split_k > 1 else element_type(case.out_dtype, case.arch)
    weights_alone = not mx and case.scales != "none" and BITS[case.dtype] == 16 > BITS[case.b_dtype]
    scale = tl.uint8 if mx else tl.float32
    if case.scales == "nvfp4":
        scale = tl.float8e4nv
    elif weights_alone and case.scales == "group":
        scale = element_type(case.dtype, case.arch)
    a, b = element_type(case.dtype, case.arch), element_type(case.b_dtype, case.arch)
    pointers = {"a": a, "b": b, "c": out, "a_scales": scale, "b_scales": scale}
    a_rows, b_rows = (letter == "r" for letter in case.layout)
    sizes = {
        "m": case.m,
        "n": case.n,
        "k": case.k,
        "lda": case.k if a_rows else case.m,
        "ldb": case.n if b_rows else case.k,
        "ldc": case.n,
        "lds": case.k,
    }
    constants = {
        "BM": case.block_m,
        "BN": case.block_n,
        "BK": case.block_k,
        "AK": case.block_k * min(BITS[case.dtype], 8) // 8,
        "BKK": case.block_k * min(BITS[case.b_dtype], 8) // 8,
        "A_ROWS": a_rows,
        "B_ROWS": b_rows,
        "TMA": case.form.endswith("tma"),
        "SCALES": "weights" if weights_alone else case.scales,
        "GROUP": 16 if case.scales == "nvfp4" else 32 if mx else 128,
        "ZERO_POINTS": bool(case.zero_points),
        "A_FORMAT": MX_FORMATS[case.dtype] if mx else None,
        "B_FORMAT": MX_FORMATS[case.b_dtype] if mx else None,
        "MATH": element_type(math, case.arch),
        "ACC": accumulator,
        "OUT": out,
        "PRECISION": {"tf32": "tf32", "fp32": "ieee", "fp64": "ieee"}.get(math),
        "ACCUMULATE": bool(case.accumulate),
        "SPLIT_K": case.split_k,
        "PROGRAMS": 128 if case.form.startswith("persistent") else 0,
    }
    return specialised(matmul, case.arch, pointers, sizes, constants)


def options_of(case: Case | MoeCase) -> dict[str, int]:
    amd = {"matrix_instr_nonkdim": case.nonkdim, "kpack": case.kpack, "waves_per_eu": case.waves_per_eu}
    return {"num_stages": case.stages, "num_warps": case.warps} | (amd if case.arch.startswith("gfx") else {})


class AllocatedError(Exception):
    """Ends a compile early."""


def allocated_module(case: Case | MoeCase) -> libtriton.ir.module:
    """The kernel's IR once its memory is laid out, which is a tenth of the way to a binary."""
    target = target_of(case.arch)
    backend = make_backend(target)
    options = backend.parse_options(options_of(case))
    context = libtriton.ir.context()
    libtriton.ir.load_dialects(context)
    backend.load_dialects(context)
    arguments = (options, backend.get_codegen_implementation(options), backend.get_module_map(), context)
    source = source_of(case)
    module = source.make_ir(target, *arguments) if RELEASE >= (3, 5) else source.make_ir(*arguments)
    module.context = context
    stages: dict[str, Any] = {}
    backend.add_stages(stages, options, source.language)

    # Every release allocates before it queues the lowering to LLVM, so run what it has queued until then.
    def run_queued_passes(queued: libtriton.ir.pass_manager, *_: object) -> None:
        queued.run(module, *(["allocate"] if RELEASE >= (3, 6) else []))
        raise AllocatedError

    vendor = libtriton.nvidia if target.backend == "cuda" else libtriton.amd
    with mock.patch.object(vendor.passes.ttgpuir, "add_to_llvmir", run_queued_passes):
        try:
            for stage in stages.values():
                stage(module, {})
        except AllocatedError:
            return module
    raise RuntimeError("this release no longer calls add_to_llvmir")


def allocate(case: Case | MoeCase) -> Usage:
    module = allocated_module(case)
    return Usage(module.get_int_attr("ttg.shared"), module.get_int_attr("ttg.tensor_memory_size") or 0)


def build(case: Case | MoeCase) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TRITON_CACHE_DIR"] = folder
        kernel = triton.compile(source_of(case), target_of(case.arch), options_of(case))
        if "cubin" in kernel.asm:
            cubin = Path(folder, "matmul.cubin")
            cubin.write_bytes(kernel.asm["cubin"])
            text = subprocess.check_output([TOOLS / "cuobjdump", "--dump-resource-usage", cubin], text=True)
            labels = ("REG", "STACK")
        else:
            text, labels = kernel.asm["amdgcn"], (".vgpr_count", ".private_segment_fixed_size")
    registers, spilled = (int(re.findall(rf"{label}:\s*(\d+)", text)[0]) for label in labels)
    return Usage(kernel.metadata.shared, getattr(kernel.metadata, "tmem_size", None) or 0, registers, spilled)


def attempt(case: Case | MoeCase, binary: bool) -> Usage | str:
    try:
        # Triton prints the whole of a program that the assembler refuses.
        with contextlib.redirect_stdout(io.StringIO()):
            return build(case) if binary else allocate(case)
    except Exception as error:  # The compiler raises many kinds, and each is an answer.
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        return f"{type(cause).__name__}: {' '.join(str(cause).split())[:300]}"


def children(count: int) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(count, multiprocessing.get_context("fork"))


def attempt_alone(case: Case | MoeCase, binary: bool) -> Usage | str:
    with children(1) as child:
        try:
            return child.submit(attempt, case, binary).result()
        except BrokenProcessPool:
            return "the compiler aborted"


def compile_all(cases: Sequence[AnyCase], binary: bool, jobs: int) -> Iterator[tuple[AnyCase, Usage | str]]:
    """Each case with its usage, or with why it has none. Children compile, because the compiler can abort."""
    # conda-forge ships one ptxas for every architecture.
    for variable in ("TRITON_PTXAS_PATH", "TRITON_PTXAS_BLACKWELL_PATH"):
        os.environ.setdefault(variable, str(TOOLS / "ptxas"))
    with children(jobs) as pool:
        for case, future in [(case, pool.submit(attempt, case, binary)) for case in cases]:
            try:
                yield case, future.result()
            except BrokenProcessPool:
                yield case, attempt_alone(case, binary)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--binary", action="store_true", help="build binaries, which gives registers and spills"
    )
    binary = parser.parse_args().binary
    table = csv.DictWriter(sys.stdout, [*Case._fields, *Usage._fields, "error"], lineterminator="\n")
    table.writeheader()
    sys.stdout.flush()
    for case, outcome in compile_all([Case.from_row(row) for row in csv.DictReader(sys.stdin)], binary, 1):
        table.writerow(
            case._asdict() | ({"error": outcome} if isinstance(outcome, str) else outcome._asdict())
        )
        sys.stdout.flush()


if __name__ == "__main__":
    main()
