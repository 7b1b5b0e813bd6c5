"""`rooftile bench`, or `python -m rooftile.bench`."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence

from rooftile._errors import RooftileError
from rooftile.bench import run
from rooftile.bench.options import add_sweep_options, count, exit_status

DESCRIPTION = """\
Check and time configs on this machine's GPU, and add them to a CSV file for `rooftile evaluate`
and `rooftile calibrate`. It needs PyTorch and Triton."""
EPILOGUE = """\
examples:
  rooftile bench 1x4096x4096 --dtype fp16 --tokens 16..4096 --top 5
  rooftile bench 512x7168x2048 --dtype fp8_block --all --budget 600
  rooftile bench --hidden 2048 --intermediate 768 --experts 128 --top-k 8 --tokens 1,64

An MoE layer's two GEMMs are timed; --part layer adds our Triton kernels for the rest of it.

Exit status: 0 if some config was timed and none was wrong, 2 for bad input, 3 without a GPU,
130 after Ctrl-C, else 1."""

RANK_OPTIONS = (
    "dtype b-dtype acc-dtype out-dtype layout batch groups scales group-size "
    "hidden intermediate experts top-k tp ep routing part engine"
)
RANK_SWITCHES = "zero-points accumulate split-k portfolio gated"


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "rooftile bench",
        usage="%(prog)s [PROBLEM...] [options]",
        description=DESCRIPTION,
        epilog=EPILOGUE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("problems", nargs="*", metavar="PROBLEM", help="MxNxK, or the config.json of a model with experts")
    add("--tokens", metavar="LIST", help="values of m, or a layer's batch sizes: 1,16,64, or 1..4096")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument(
        "--top", type=count, default=10, metavar="N", help="configs for each problem (default 10)"
    )
    choice.add_argument("--all", action="store_const", const="all", dest="top", help="the whole space")
    add("-d", "--device", help="the id or profile that ranks the configs (default: this GPU)")
    add_sweep_options(parser)
    shared = parser.add_argument_group("as for `rooftile rank`")
    shared.add_argument("--pin", action="append", dest="pins", metavar="NAME=VALUE")
    for name in RANK_OPTIONS.split():
        shared.add_argument(f"--{name}", metavar="VALUE")
    for name in RANK_SWITCHES.split():
        shared.add_argument(f"--{name}", action=argparse.BooleanOptionalAction)
    return parser


def main(words: Sequence[str]) -> int:
    parser = make_parser()
    options = vars(parser.parse_intermixed_args(words))
    if not (options["problems"] or options["hidden"] or options["experts"]):
        parser.error("Give a shape such as 512x4096x4096, a model's config, or an MoE layer's sizes.")
    problems, budget_s, timeout_s = (options.pop(name) for name in ("problems", "budget", "timeout"))
    options["pins"] = options["pins"] and ",".join(options["pins"])
    try:
        results = run(*problems, budget_s=budget_s, timeout_s=timeout_s, **options)
    except (RooftileError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1 if isinstance(error, OSError) else 3 if error.code == "unsupported_here" else 2
    except KeyboardInterrupt:
        return 130
    print(results)
    return exit_status(sum((each.counts() for each in results), Counter[str]()))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
