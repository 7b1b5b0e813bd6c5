"""Times a short list of fused-MoE configs with the engine's own tuner, and writes the fastest as its file.

Run it on the GPU, where the engine is installed, and name a checkout of the same release:

    python moe_tuner.py path/to/vllm -o tuned/
    python moe_tuner.py path/to/sglang --model MODEL -o tuned/
"""

import argparse
import importlib
import json
import shlex
import sys
from pathlib import Path
from typing import Any

Config = dict[str, int]

# The plan.
ENGINE = ""
LAYER: dict[str, Any] = {}
FILE_NAME: dict[str, Any] = {}
BATCHES: dict[int, dict[str, Any]] = {}
# End of the plan.

TUNERS = {
    "vllm": Path("benchmarks/kernels/benchmark_moe.py"),
    "sglang": Path("benchmark/kernels/fused_moe_triton/tuning_fused_moe_triton.py"),
}
VARIABLES = {"vllm": "VLLM_TUNED_CONFIG_FOLDER", "sglang": "SGLANG_MOE_CONFIG_DIR"}
REPLAYS = 20


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("checkout", type=Path, help=f"The folder that holds {TUNERS[ENGINE]}")
    if ENGINE == "sglang":
        parser.add_argument("--model", required=True, help="The model's folder or id, for its config")
    parser.add_argument("-o", "--output", type=Path, default=Path("tuned"), help="A folder (default tuned)")
    parser.add_argument("--force", action="store_true", help="Replace a file of the same name")
    return parser.parse_args()


def load_tuner(arguments: argparse.Namespace) -> Any:  # noqa: ANN401
    """Imports the tuner, and sets up what its own workers do."""
    source = arguments.checkout / TUNERS[ENGINE]
    if not source.is_file():
        sys.exit(f"There is no {source}. Name a checkout of {ENGINE}.")
    sys.path.insert(0, str(source.parent))
    tuner: Any = importlib.import_module(source.stem)
    tuner.torch.set_default_device("cuda")
    if ENGINE == "sglang":
        tuner.args = arguments
        tuner.set_global_server_args_for_scheduler(tuner.ServerArgs(model_path=arguments.model))
    else:
        # For few rows of 4-bit weights the tuner would time a CUDA kernel, where the server runs Triton's.
        kernels: Any = sys.modules[tuner.get_config_file_name.__module__]
        kernels.should_moe_wna16_use_cuda = lambda *_, **__: False
    return tuner


def output_path(tuner: Any, folder: Path) -> Path:  # noqa: ANN401
    """The engine names the file, so the name is right for the GPU at hand."""
    if ENGINE == "vllm":
        return folder / str(tuner.get_config_file_name(**FILE_NAME))
    name = importlib.import_module("common_utils").get_config_file_name(**FILE_NAME)
    return folder / "configs" / f"triton_{tuner.triton.__version__.replace('.', '_')}" / str(name)


def time_us(tuner: Any, config: Config, tokens: int) -> float | None:  # noqa: ANN401
    layer = {**LAYER, "dtype": getattr(tuner.torch, LAYER["dtype"])}
    try:
        return float(tuner.benchmark_config(dict(config), num_tokens=tokens, num_iters=REPLAYS, **layer))
    except (tuner.triton.runtime.autotuner.OutOfResources, RuntimeError) as error:
        print(f"Left out {config}: {error}", file=sys.stderr)
        return None


def fastest(tuner: Any, tokens: int, batch: dict[str, Any]) -> Config:  # noqa: ANN401
    """The default rule's config runs too, so that the file is never slower than having none."""
    default = batch["default"]
    configs: list[Config] = batch["configs"] + [default] * (default not in batch["configs"])
    times = [time_us(tuner, config, batch["timed_tokens"]) for config in configs]
    ran = [(time, place) for place, time in enumerate(times) if time is not None]
    if not ran:
        sys.exit(f"No config ran at {tokens} tokens, so no file is written.")
    best_us, best = min(ran)
    default_us = times[configs.index(default)]
    gain = "the default did not run" if default_us is None else f"{default_us / best_us:.2f}x the default"
    print(f"{tokens:>6} tokens: {best_us:9.1f} us, {gain}", file=sys.stderr)
    return configs[best]


def main() -> None:
    arguments = read_arguments()
    tuner = load_tuner(arguments)
    path = output_path(tuner, arguments.output)
    # SGLang warns if the down GEMM has no file, and the two must agree on BLOCK_SIZE_M.
    paths = [path, path.with_name(f"{path.stem}_down.json")] if ENGINE == "sglang" else [path]
    for each in paths:
        if each.exists() and not arguments.force:
            sys.exit(f"{each} exists. Give -o another folder, or add --force.")
    path.parent.mkdir(parents=True, exist_ok=True)
    winners = {tokens: fastest(tuner, tokens, batch) for tokens, batch in BATCHES.items()}
    for each in paths:
        each.write_text(json.dumps(winners, indent=4) + "\n")
        print(f"Wrote {each}", file=sys.stderr)
    print(f"export {VARIABLES[ENGINE]}={shlex.quote(str(arguments.output.resolve()))}")


if __name__ == "__main__":
    main()
