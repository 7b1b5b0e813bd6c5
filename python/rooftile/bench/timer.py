"""Times a call as production runs it: from a graph, with operands that come from DRAM."""

import math
import statistics
import time
from collections.abc import Sequence

import torch

from rooftile.bench.config import Config
from rooftile.bench.gpu import Gpu
from rooftile.bench.trial import Operands, Trial

MOST_CALLS = 32  # In one graph.
GRAPH_US = 300  # A graph has calls enough to last about this long.
REPLAYS = 7
# A config this many times slower than its problem's best cannot win, so a rougher time will do.
SLOW_RATIO = 2
SLOW_REPLAYS = 3
LONG_US = 1000  # Beside this, starting a graph costs about 1%.
IDLE_S = 0.1  # After a pause this long, the clocks may have dropped.
WARM_UP_S = 0.05


def copies_needed(size_bytes: int, gpu: Gpu) -> int:
    """Either each call of a graph has its own copy, or the others evict a copy before it is used again."""
    return min(MOST_CALLS, math.ceil(gpu.flush_bytes / size_bytes))


def capture(operands: Operands, config: Config, calls: int) -> torch.cuda.CUDAGraph:
    """The kernels must have run before, since nothing may be loaded during a capture."""
    launches = [launch for turn in range(calls) for launch in operands.launches(config, turn)]
    # `torch.cuda.graph` would also free the allocator's cache, which takes longer than all the replays.
    graph = torch.cuda.CUDAGraph()
    graph.capture_begin()
    try:
        for launch in launches:
            launch.run()
    finally:
        graph.capture_end()
    return graph


class Timer:
    def __init__(self, gpu: Gpu) -> None:
        torch.cuda.set_device(gpu.number)
        torch.cuda.set_stream(torch.cuda.Stream())  # The default stream cannot be captured.
        self.flush_buffer = torch.zeros(gpu.flush_bytes // 4, dtype=torch.float32, device="cuda")
        self.least_us: dict[object, float] = {}
        self.busy_at = -math.inf

    def replay(self, graphs: Sequence[torch.cuda.CUDAGraph]) -> list[float]:
        """Each graph's microseconds, from empty caches."""
        events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in graphs]
        for graph, (start, end) in zip(graphs, events, strict=True):
            # Reading leaves no dirty lines to write back, and keeps the GPU busy while the rest is queued.
            self.flush_buffer.sum()
            start.record()
            graph.replay()
            end.record()
        torch.cuda.synchronize()
        self.busy_at = time.monotonic()
        return [start.elapsed_time(end) * 1e3 for start, end in events]

    def warm_up(self) -> None:
        started = time.monotonic()
        while started - self.busy_at > IDLE_S and time.monotonic() - started < WARM_UP_S:
            self.flush_buffer.sum()
            torch.cuda.synchronize()

    def time_us(self, trial: Trial, operands: Operands) -> float:
        """What one more call adds to a graph. That leaves out the cost of starting the graph."""
        self.warm_up()
        one = capture(operands, trial.config, 1)
        rough_us = min(self.replay([one, one]))
        least_us = self.least_us[trial.case] = min(rough_us, self.least_us.get(trial.case, math.inf))
        is_slow = rough_us > SLOW_RATIO * least_us
        if is_slow and rough_us > LONG_US:
            return rough_us
        calls = min(MOST_CALLS, max(3, math.ceil(GRAPH_US / rough_us)))
        many = capture(operands, trial.config, calls)
        times = self.replay([one, many] * (SLOW_REPLAYS if is_slow else REPLAYS))
        added_us = statistics.median(times[1::2]) - statistics.median(times[::2])
        if added_us <= 0:
            raise RuntimeError(f"{calls} calls took no longer than one. Is another program using the GPU?")
        return added_us / (calls - 1)
