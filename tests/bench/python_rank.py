"""How long `rooftile.rank` takes from Python, over the C++ call on the same problems.

    PYTHONPATH=build/native/python python3 tests/bench/python_rank.py [PROBLEMS]

The contestants take turns on problems that none has seen, and each keeps its fastest round. Python makes the
explanations only on request, so `shortlist` shows what the binding itself costs.
"""

import random
import subprocess
import sys
import time
from pathlib import Path

import rooftile

PROGRAM = Path(__file__).parents[2] / "build/native/tests/bench_rank_rounds"
WIDTHS = (512, 1536, 2048, 4096, 5120, 7168, 8192, 14336, 16384, 28672)
ROUNDS = 7
TOP = 5


def race(device: str, family: str, count: int) -> None:
    draw = random.Random(1)
    times: dict[str, list[float]] = {"python": [], "rank": [], "shortlist": []}
    command = [str(PROGRAM), device, family, str(TOP)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as native:
        assert native.stdout
        for _ in range(ROUNDS):
            problems = [(int(2 ** draw.uniform(0, 14)), *draw.choices(WIDTHS, k=2)) for _ in range(count)]
            start = time.process_time()
            picks = sum(
                rooftile.rank(m, n, k, device=device, dtype="bf16", top=TOP, family=family)[0].block_m
                for m, n, k in problems
            )
            times["python"].append(time.process_time() - start)
            for call in ("rank", "shortlist"):
                print(
                    call, *(size for problem in problems for size in problem), file=native.stdin, flush=True
                )
                seconds, its_picks = native.stdout.readline().split()
                if int(its_picks) != picks:
                    raise SystemExit(f"Python and {call} picked other configs.")
                times[call].append(float(seconds))
    python, rank, shortlist = (min(rounds) / count * 1e6 for rounds in times.values())
    print(
        f"{family} on {device}, top {TOP}: Python {python:.1f} us; "
        f"{python / rank:.2f} of C++ rank ({rank:.1f} us), "
        f"{python / shortlist:.2f} of shortlist ({shortlist:.1f} us)"
    )


if __name__ == "__main__":
    for gpu, kernels in (("h100-sxm", "triton"), ("mi300x", "tensile")):
        race(gpu, kernels, int(sys.argv[1]) if len(sys.argv) > 1 else 500)
