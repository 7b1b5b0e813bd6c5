"""What a worker process does: compile configs into Triton's cache, or check and time them."""

import contextlib
import functools
import os
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from types import SimpleNamespace

import torch
import triton

from rooftile.bench.gpu import INTERPRETED, Gpu
from rooftile.bench.timer import Timer
from rooftile.bench.trial import Case, Operands, Outcome, Trial, WrongResultError

KEPT_MEMORY_SHARE = 0.5  # Of the GPU's, for the operands of problems other than the current one.


def describe(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return f"{type(error).__name__}: {' '.join(str(error).split())[-300:]}"


def start_compiler(gpu: Gpu) -> Callable[[Trial], Outcome | None]:
    """A compiler answers None for a config that it has compiled. It never touches the GPU."""
    os.nice(10)  # The process that times must not wait for a core.
    triton.runtime.driver.set_active(
        SimpleNamespace(
            get_current_target=lambda: gpu.target,
            get_current_device=lambda: gpu.number,
            get_current_stream=lambda _device: 0,
        )
    )
    # Tensors on the meta device have types, sizes and strides, and no memory.
    allocate = functools.cache(lambda case: case.allocate(gpu, "meta"))

    def compile_trial(trial: Trial) -> Outcome | None:
        try:
            for launch in allocate(trial.case).launches(trial.config):
                launch.compile()
        except Exception as error:  # Whatever one config does, the others run.
            return Outcome("failed", reason=f"does not compile: {describe(error)}")
        return None

    return compile_trial


class Runner:
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self.timer = None if INTERPRETED else Timer(gpu)
        self.kept: dict[Case, Operands] = {}

    def operands_of(self, case: Case) -> Operands:
        if case not in self.kept:
            room_bytes = KEPT_MEMORY_SHARE * self.gpu.memory_bytes
            while self.kept and (INTERPRETED or torch.cuda.memory_allocated() > room_bytes):
                del self.kept[next(iter(self.kept))]
            if self.kept:
                with contextlib.suppress(torch.cuda.OutOfMemoryError):  # Another program may hold the rest.
                    self.kept[case] = self.make_operands(case)
            if case not in self.kept:
                self.kept.clear()
                self.kept[case] = self.make_operands(case)
        return self.kept[case]

    def make_operands(self, case: Case) -> Operands:
        torch.manual_seed(0)
        operands = case.allocate(self.gpu, "cpu" if INTERPRETED else "cuda")
        operands.fill()
        return operands

    def __call__(self, trial: Trial) -> Outcome:
        try:
            operands = self.operands_of(trial.case)
        except Exception as error:
            return Outcome(
                "failed", reason=f"cannot make its operands: {describe(error)}", of_whole_case=True
            )
        try:
            operands.check(trial.config)
            if self.timer is None:
                return Outcome("checked")
            return Outcome("timed", self.timer.time_us(trial, operands))
        except WrongResultError as error:
            del self.kept[trial.case]  # The kernel may have written over them.
            return Outcome("wrong", reason=f"wrong: {error}")
        except Exception as error:
            return Outcome("failed", reason=describe(error))


def serve(role: str, descriptor: str) -> None:
    """Reads a GPU and says that it is ready. Then it answers each list of trials, until the pipe closes."""
    pipe = Connection(int(descriptor))
    with contextlib.suppress(EOFError, ConnectionError):
        gpu = pipe.recv()
        attempt = start_compiler(gpu) if role == "compile" else Runner(gpu)
        pipe.send(None)
        while True:
            trials: Sequence[Trial] = pipe.recv()
            pipe.send([attempt(trial) for trial in trials])
