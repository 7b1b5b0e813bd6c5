"""A process of its own, as a config can crash the compiler, hang, or spoil the GPU's context."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence

from rooftile.bench.gpu import CannotStartError, Gpu
from rooftile.bench.trial import Outcome, Trial

STARTUP_S = 300


class Worker:
    """`command` calls `serve` with the two words that are added to it.

    It is not one of multiprocessing's, which would run the caller's main module again.
    """

    def __init__(self, command: Sequence[str], role: str, gpu: Gpu, timeout_s: float) -> None:
        self.role, self.timeout_s = role, timeout_s
        self.trials: Sequence[Trial] = ()  # Those that it is working on.
        self.ready = False
        self.deadline = time.monotonic() + STARTUP_S
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 - `stop` closes it.
        self.pipe, theirs = multiprocessing.Pipe()
        with theirs:
            # In a session of its own, Ctrl-C does not reach it, and `stop` reaches its assembler too.
            self.process = subprocess.Popen(
                [*command, role, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self.log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                env={"TRITON_STORE_BINARY_ONLY": "1", **os.environ},
            )
        self.send(gpu)

    def send(self, message: object) -> None:
        with contextlib.suppress(ConnectionError):  # `collect` finds that it has died.
            self.pipe.send(message)

    def assign(self, trials: Sequence[Trial]) -> None:
        self.trials = trials
        self.send(trials)
        if self.ready:
            self.deadline = time.monotonic() + self.timeout_s

    def collect(self) -> list[tuple[Trial, Outcome | None]]:
        """Its trials with their outcomes, or nothing while it works. It stops if it is of no more use."""
        if not self.pipe.poll():
            if time.monotonic() < self.deadline:
                return []
            if not self.ready:
                return self.give_up(f"took over {STARTUP_S} s")
            return self.give_up(f"took over {self.timeout_s:g} s to {self.role}; --timeout allows more")
        try:
            outcomes = self.pipe.recv()
        except (EOFError, OSError):
            self.log.seek(0)
            last_line = self.log.read().decode(errors="replace").strip().rpartition("\n")[2][-300:]
            return self.give_up("crashed its process" + (f": {last_line}" if last_line else ""))
        if not self.ready:
            self.ready, self.deadline = True, time.monotonic() + self.timeout_s
            return []
        trials, self.trials = self.trials, ()
        if self.role == "run" and any(outcome.status == "failed" for outcome in outcomes):
            self.stop()  # The GPU's context may be spoilt.
        return list(zip(trials, outcomes, strict=True))

    def give_up(self, reason: str) -> list[tuple[Trial, Outcome | None]]:
        self.stop()
        if not self.ready:
            raise CannotStartError(f"A worker could not start: it {reason}.")
        return [(trial, Outcome("failed", reason=reason)) for trial in self.trials]

    @property
    def stopped(self) -> bool:
        return self.pipe.closed

    def stop(self) -> None:
        if not self.stopped:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.pipe.close()
            self.log.close()
