"""Check and time a short list of Triton GEMM configs on this machine's GPU.

Needs PyTorch and Triton. Each config is checked against PyTorch, then timed from a graph,
with cold operands. A config that fails is reported and left out. The rest are added to a
CSV file, for `rooftile evaluate` and `rooftile calibrate`. With TRITON_INTERPRET=1 it
runs on the CPU, as a check only. The problem and the configs are near the end of this file.

Exit status: 0 if some config was timed and none was wrong, 2 if it could not start,
130 after Ctrl-C, else 1.
"""

import argparse
import sys

from rooftile.bench.config import Config
from rooftile.bench.gemm import Problem
from rooftile.bench.gpu import INSTALLED_RELEASE, CannotStartError, find_gpu
from rooftile.bench.options import Limits, add_sweep_options
from rooftile.bench.serve import serve
from rooftile.bench.sweep import Sweep, say, warn_of_other_arch
from rooftile.bench.trial import Trial

# The plan.
ARCH = "sm_90"
TRITON_RELEASE = "3.6"
PROBLEM = Problem(n=256, k=256)
M_VALUES = [256]
CONFIGS = [Config(64, 64, 64, stages=3, warps=4)]
# End of the plan.


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_sweep_options(parser)
    args = parser.parse_args()
    if args.output.exists() and args.output.samefile(__file__):
        parser.error("The output is this script. Name another file.")
    trials = [Trial(PROBLEM._replace(m=m), config) for m in M_VALUES for config in CONFIGS]
    try:
        gpu = find_gpu()
        sweep = Sweep(trials, gpu, args.output, args.force)
        warn_of_other_arch(ARCH, gpu)
        if INSTALLED_RELEASE != TRITON_RELEASE:
            say(f"Warning: the configs were sized for Triton {TRITON_RELEASE}, not {INSTALLED_RELEASE}.")
        sweep.run(Limits(args.budget, args.timeout, args.jobs), [sys.executable, __file__, "--serve"])
    except CannotStartError as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        return 130
    return sweep.exit_status()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(*sys.argv[2:])
    else:
        sys.exit(main())
