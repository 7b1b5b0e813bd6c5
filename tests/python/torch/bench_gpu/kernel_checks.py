"""Checks of the bench's kernels. Triton settles at import whether it interprets, so each needs a process."""

import sys

import triton
from triton.backends.compiler import GPUTarget

import rooftile
from rooftile.bench.gpu import INTERPRETED, Gpu, find_gpu
from rooftile.bench.plan import make_plans
from rooftile.bench.serve import Runner, start_compiler
from rooftile.bench.trial import Trial

# Between them, every branch of the kernels.
GEMMS = (
    "layout=rc",
    "layout=rr dtype=fp16 acc_dtype=fp16",
    "layout=cr dtype=fp16 batch=3",
    "layout=cc dtype=fp32 groups=4",
    "dtype=tf32 accumulate=true",
    "dtype=fp64",
    "dtype=int8 accumulate=true",
    "dtype=int8 scales=block",
    "dtype=int8 scales=group",
    "dtype=fp8 out_dtype=fp8",
    "dtype=fp8 scales=block batch=2 groups=3",
    "dtype=fp8 scales=group accumulate=true",
    "b_dtype=fp8",
    "dtype=fp16 b_dtype=int8",
    "dtype=w4a16 layout=rr",
    "dtype=fp16 b_dtype=awq group_size=64 groups=2",
    "b_dtype=fp8_block",
    "dtype=fp8_w4a8",
    "dtype=int8_w4a8 zero_points=true",
)
MICROSCALED = (
    "dtype=mxfp8 batch=2",
    "dtype=mxfp4_w4a16",
    "dtype=mxfp4_w4a8",
    "dtype=mxfp4 groups=2",
    "dtype=nvfp4",
)
LAYERS = (
    "dtype=bf16",
    "dtype=fp16 gated=false ep=2 routing=power-law-1.2",
    "dtype=tf32 tokens=1 experts=8 routing=balanced",
    "dtype=fp8 part=gemms",
    "dtype=fp8_block tp=2 intermediate=256",
    "dtype=fp8 scales=group part=down",
    "dtype=int8 engine=sglang",
    "dtype=int8 scales=block intermediate=128 part=up",
    "dtype=w8a16",
    "dtype=fp8_w8a16",
    "dtype=w4a16 group_size=32",
    "dtype=w4a16 scales=none",
    "dtype=awq group_size=64 ep=2",
    "b_dtype=int8 scales=group zero_points=true",
    "b_dtype=fp8 scales=group",
)


def trial_of(device, *texts):
    request = dict(word.split("=", 1) for text in texts for word in text.split())
    (plan,) = make_plans(
        [request], {"part": "layer"} if "hidden" in request else {}, 1, rooftile.Device(device)
    )
    return Trial(plan.case, *plan.predicted_us)


def results_are_right():
    splits = ("pins=32x64x64,group_m=2,split_k=1", "pins=64x128x64,split_k=4")
    trials = [trial_of("h200", "shape=70x144x400", gemm, pins) for gemm in GEMMS for pins in splits]
    if not INTERPRETED:
        splits = ("pins=128x64x64,split_k=1", "pins=128x128x64,split_k=4")
        trials += [
            trial_of("b200", "shape=70x144x400", gemm, pins) for gemm in MICROSCALED for pins in splits
        ]
    layer = "tokens=21 hidden=144 intermediate=80 experts=4 top_k=2 pins=16x128x64,group_m=2"
    trials += [trial_of("h200", layer, each) for each in LAYERS]
    runner = Runner(find_gpu())
    return {trial: outcome for trial in trials if (outcome := runner(trial)).reason}


def trials_for(device):
    """An architecture that differs little from another compiles only the unusual sizes."""
    has = rooftile.ask("devices", device=device).devices[0].dtypes
    requests = [
        ("shape=16x64x32768 pins=split_k=8",),
        ("shape=1048576x256x4096",),
    ]  # Its offsets take 64 bits.
    if device in ("a100-sxm-80", "h100-sxm", "mi300x"):
        requests += [("shape=256x512x1024", gemm) for gemm in GEMMS]
        requests += [("tokens=64 hidden=512 intermediate=256 experts=16 top_k=2", each) for each in LAYERS]
    if device in ("h100-sxm", "b200", "mi355x"):
        usable = MICROSCALED[: {"h100-sxm": 3, "mi355x": 4}.get(device)]
        requests += [("shape=256x512x1024", gemm) for gemm in usable]
    lacks = [f"dtype={dtype}" for dtype in ("fp8", "tf32", "fp64") if dtype not in has]
    return [trial_of(device, *texts) for texts in requests if not texts[-1].startswith(tuple(lacks))]


def kernels_compile(device):
    """The runner's tensors are real, and it must find each binary that was compiled for meta tensors."""
    arch = rooftile.Device(device).arch
    target = GPUTarget("cuda", int(arch[3:]), 32) if arch.startswith("sm_") else GPUTarget("hip", arch, 64)
    gpu = Gpu(device, target, flush_bytes=1 << 22)
    compile_trial = start_compiler(gpu)
    limit_bytes = rooftile.ask("devices", device=device).devices[0].shared_bytes_per_block
    faults = {}
    for trial in trials_for(device):
        if outcome := compile_trial(trial):
            faults[trial] = outcome
        elif getattr(trial.case, "m", 0) < 1 << 20:
            triton.knobs.compilation.listener = lambda src, trial=trial, **_: faults.update({trial: src.name})
            for launch in trial.case.allocate(gpu, "cpu").launches(trial.config, 1):
                if launch.compile().metadata.shared > limit_bytes:
                    faults[trial] = "needs too much shared memory"
            triton.knobs.compilation.listener = None
    return faults


if __name__ == "__main__":
    faults = globals()[sys.argv[1]](*sys.argv[2:])
    sys.exit("\n".join(f"{case}, {config}: {fault}" for (case, config), fault in faults.items()) or 0)
