"""Shares trials out: many processes compile, and one runs what they have compiled."""

import heapq
import os
import time
from collections import defaultdict, deque
from collections.abc import Generator, Hashable, Iterator, Sequence
from multiprocessing.connection import wait

from rooftile.bench.gpu import INTERPRETED, Gpu
from rooftile.bench.options import Limits
from rooftile.bench.trial import Case, Outcome, Trial
from rooftile.bench.worker import Worker

MOST_JOBS = 32  # By default. Each takes about 1 GB of memory.
BATCH_TRIALS = 32  # Trials of one problem that run in a row, as its operands may have to be made anew.


def group_by_binary(trials: Sequence[Trial]) -> deque[list[Trial]]:
    """One process compiles a config for all its problems, so a binary that they share is compiled once."""
    groups: dict[Hashable, list[Trial]] = defaultdict(list)
    for trial in trials:
        groups[trial.case.kernel_key(), trial.config._replace(group_m=0)].append(trial)
    return deque(groups.values())


class Schedule:
    """Earlier trials go first, so a budget cuts off the last."""

    def __init__(self, trials: Sequence[Trial], gpu: Gpu, limits: Limits, command: Sequence[str]) -> None:
        self.gpu, self.limits, self.command = gpu, limits, command
        self.jobs = limits.jobs or max(1, min(len(os.sched_getaffinity(0)) - 1, MOST_JOBS))
        self.places = {trial: place for place, trial in enumerate(trials)}
        self.uncompiled = group_by_binary(() if INTERPRETED else trials)
        self.compiled: dict[Case, list[tuple[int, Trial]]] = defaultdict(list)  # Heaps.
        self.batch: deque[Trial] = deque()
        self.lost: dict[Case, Outcome] = {}
        self.workers: list[Worker] = []
        for trial in trials if INTERPRETED else ():
            self.release(trial)

    def release(self, trial: Trial) -> None:
        heapq.heappush(self.compiled[trial.case], (self.places[trial], trial))

    def next_to_run(self) -> Trial | None:
        if not self.batch and any(self.compiled.values()):
            heap = min(filter(None, self.compiled.values()), key=lambda heap: heap[0][0])
            self.batch.extend(heapq.heappop(heap)[1] for _ in range(min(BATCH_TRIALS, len(heap))))
        return self.batch.popleft() if self.batch else None

    def idle_worker(self, role: str, most: int) -> Worker | None:
        workers = [worker for worker in self.workers if worker.role == role]
        idle = next((worker for worker in workers if not worker.trials), None)
        if idle is None and len(workers) < most:
            idle = Worker(self.command, role, self.gpu, self.limits.timeout_s)
            self.workers.append(idle)
        return idle

    def hand_out(self) -> Iterator[tuple[Trial, Outcome]]:
        """Gives every idle worker a job, and yields the trials that need none."""
        self.workers = [worker for worker in self.workers if not worker.stopped]
        while self.uncompiled and (compiler := self.idle_worker("compile", self.jobs)):
            compiler.assign(self.uncompiled.popleft())
        while (runner := self.idle_worker("run", 1)) and (trial := self.next_to_run()):
            if trial.case in self.lost:
                yield trial, self.lost[trial.case]
            else:
                runner.assign([trial])

    def outcomes(self) -> Generator[tuple[Trial, Outcome], None, None]:
        """As they come, until the budget is spent. Closing the generator stops the workers."""
        deadline = time.monotonic() + self.limits.budget_s
        try:
            while time.monotonic() < deadline:
                yield from self.hand_out()
                busy = [worker for worker in self.workers if worker.trials]
                if not busy:
                    return
                pause_s = min(deadline, *(worker.deadline for worker in busy)) - time.monotonic()
                answered = wait([worker.pipe for worker in busy], min(max(pause_s, 0), 60))
                for worker in busy:
                    if worker.pipe in answered or worker.deadline <= time.monotonic():
                        yield from self.take(worker)
        finally:
            for worker in self.workers:
                worker.stop()

    def take(self, worker: Worker) -> Iterator[tuple[Trial, Outcome]]:
        for trial, outcome in worker.collect():
            if outcome is None:
                self.release(trial)
                continue
            if outcome.of_whole_case:
                self.lost[trial.case] = outcome
            yield trial, outcome
