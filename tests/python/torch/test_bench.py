"""rooftile.bench, the script that shares its code, and scripts/on-gpu.

They run on the pretended GPU of bench_gpu/, or under Triton's interpreter.
"""

import ast
import csv
import json
import os
import signal
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import pytest
import torch

import rooftile
from rooftile.bench import ProblemResults, Results, Timing
from rooftile.bench.contribute import eight_bit_type, regret_sentences, usual_problems
from rooftile.bench.gpu import CannotStartError, Gpu
from rooftile.bench.plan import make_plans, order_trials
from rooftile.bench.routing import choose_experts
from rooftile.bench.table import COLUMNS, Table

ROOT = Path(__file__).resolve().parents[3]
PRETENDED_GPU = Path(__file__).with_name("bench_gpu")
PACKAGE = Path(rooftile.__file__).parent
H100 = rooftile.Device("h100-sxm")
SMALL = "48x64x128"
LAYER = {"hidden": 128, "intermediate": 64, "experts": 4, "top_k": 2}
# Six configs, of 1 to 6 stages.
BY_STAGES = ("48x64x512", "--all", "--pin", "64x64x64,warps=4")


@pytest.fixture
def start(tmp_path, tmp_path_factory):
    def start(*command, machine="gpu", path=(PACKAGE.parent,), **variables):
        path = [*path, PRETENDED_GPU] if machine == "gpu" else path
        # conda-forge ships one ptxas for every architecture.
        ptxas = str(Path(sys.executable).with_name("ptxas"))
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, path)),
            "TRITON_INTERPRET": str(int(machine == "interpreter")),
            "TRITON_CACHE_DIR": str(tmp_path_factory.getbasetemp() / "triton"),
            "TRITON_PTXAS_PATH": ptxas,
            "TRITON_PTXAS_BLACKWELL_PATH": ptxas,
            "CUDA_VISIBLE_DEVICES": "",
        }
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=tmp_path, env=environment | variables, **pipes)

    return start


@pytest.fixture
def run(start):
    def run(*command, status=0, **options):
        process = start(*command, **options)
        printed = "".join(process.communicate())
        assert process.returncode == status, printed
        return printed

    return run


BENCH = (sys.executable, "-m", "rooftile", "bench")


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def plans_of(*problems, top=2, device=H100, **options):
    return make_plans(problems, options, top, device)


@pytest.mark.parametrize("machine", ["gpu", "interpreter"])
def test_every_kind_of_kernel_gives_right_results(run, machine):
    run(sys.executable, PRETENDED_GPU / "kernel_checks.py", "results_are_right", machine=machine)


@pytest.mark.parametrize(
    "device", ["a100-sxm-80", "l40s", "h100-sxm", "b200", "rtx5090", "mi210", "mi300x", "mi355x"]
)
def test_kernels_compile(run, device):
    run(sys.executable, PRETENDED_GPU / "kernel_checks.py", "kernels_compile", device, machine="none")


def test_a_call_writes_cold_times_that_score_as_they_were_ranked(run, tmp_path):
    # It has no guard on __name__, which a worker of multiprocessing's would need.
    (tmp_path / "tune.py").write_text(
        "import json, rooftile\n"
        f"problems = [{SMALL!r}, dict(shape={SMALL!r}, dtype='awq'), dict({LAYER}, tokens=8)]\n"
        "json.dump(rooftile.bench.run(*problems, top=2, device='cuda:1').rows(), open('rows.json', 'w'))\n"
    )
    run(sys.executable, "tune.py")
    assert (tmp_path / "gpu-in-use").read_text() == "1"
    table = tmp_path / "timings.csv"
    rows = rows_of(table)
    assert len(rows) == 6
    for row in rows:
        launches = 2 if row["op"] == "moe" else 1
        assert float(row["time_us"]) == launches * (10 + int(row["warps"]))
        assert row["gpu"] == "NVIDIA H100 80GB HBM3"
    ranked = sorted(row["predicted_us"] for row in json.loads((tmp_path / "rows.json").read_text()))
    scored = sorted(float(row["predicted_us"]) for row in rooftile.score_table(table, device=H100))
    assert scored == pytest.approx(ranked, rel=1e-3)
    assert rooftile.ask("evaluate", text=table.read_text(), device=H100).timings == 6


def test_a_bad_config_costs_only_its_row(run, tmp_path):
    faults = "1=wrong,2=crash,3=error,4=hang"
    printed = run(*BENCH, *BY_STAGES, "--timeout", "20", BENCH_FAULTS=faults, status=1)
    for words in ("wrong: off by", "crashed its process", "illegal memory access", "--timeout allows more"):
        assert words in printed
    assert "Added 2 of 6 timings to timings.csv. Left out: 1 wrong, 3 failed." in printed
    assert {row["stages"] for row in rows_of(tmp_path / "timings.csv")} == {"5", "6"}


def test_ctrl_c_keeps_the_finished_rows_and_ends_the_workers(start, tmp_path):
    (plan,) = plans_of(BY_STAGES[0], top="all", pins=BY_STAGES[-1])
    third = list(plan.predicted_us)[2].stages
    process = start(*BENCH, *BY_STAGES, "--jobs", "1", BENCH_FAULTS=f"{third}=hang")
    assert [process.stderr.readline().endswith(" us\n") for _ in range(2)] == [True, True]
    workers = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    process.send_signal(signal.SIGINT)
    assert "Added 2 of 6 timings" in process.communicate()[1]
    assert process.returncode == 130
    assert len(rows_of(tmp_path / "timings.csv")) == 2
    assert len(workers) == 2 and not any(Path("/proc", worker).exists() for worker in workers)


def test_a_spent_budget_is_accounted_for(run, tmp_path):
    assert "6 not reached" in run(*BENCH, *BY_STAGES, "--budget", "1e-9", status=1)
    assert not (tmp_path / "timings.csv").exists()


def test_without_a_gpu_it_says_so(run, tmp_path):
    assert "sees no GPU" in run(*BENCH, SMALL, machine="none", status=3)
    assert not (tmp_path / "timings.csv").exists()


def test_the_interpreter_gives_no_time(run, tmp_path):
    run(*BENCH, SMALL, "--device", "mi300x", "--tokens", "1,20", "--top", "1", machine="interpreter")
    rows = rows_of(tmp_path / "timings.csv")
    assert [(row["m"], row["time_us"]) for row in rows] == [("1", ""), ("20", "")]


def test_the_script_needs_no_rooftile_and_adds_to_a_released_table(run, tmp_path):
    text = rooftile.export(48, 64, 128, target="triton-bench", device=H100, top=2).text
    (tmp_path / "bench.py").write_text(text.replace("CONFIGS = [", "CONFIGS = [Config(48, 16, 16, 2, 4),"))
    header = COLUMNS[: COLUMNS.index(",b_dtype")]
    earlier = f"{header}\ntriton,bf16,bf16,rc,1,64,64,64,64,64,64,3,4,1,1,1,,,9.5,8"
    table = tmp_path / "timings.csv"
    table.write_text(earlier)
    printed = run(sys.executable, "bench.py", path=())
    assert "does not compile" in printed and "power of 2" in printed
    assert table.read_text().startswith(earlier + "\n")
    assert [float(row["time_us"]) - int(row["warps"]) for row in rows_of(table)[1:]] == [10, 10]


def test_no_name_of_the_script_hides_another():
    tree = ast.parse(rooftile.export(48, 64, 128, target="triton-bench", device=H100).text)
    names = Counter()
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names[node.name] += 1
        names.update(target.id for target in getattr(node, "targets", ()))
        names.update(alias.asname or alias.name for alias in getattr(node, "names", ()))
    assert names["matmul"] == max(names.values()) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\x00\xff", "not a table"),
        (b"m,n,k,time_us\n1,2,3,4\n", "no batch column"),
        (f"{COLUMNS}\n{',' * 18}5{',' * 22}Other\n".encode(), "another GPU, 'Other'"),
    ],
)
def test_only_force_replaces_a_different_file(tmp_path, content, cause):
    path, gpu = tmp_path / "timings.csv", Gpu("Mine", target=("cuda", 90, 32))
    path.write_bytes(content)
    trials = order_trials(plans_of(SMALL))
    with pytest.raises(CannotStartError, match=cause):
        Table(path, trials, gpu, force=False)
    table = Table(path, trials, gpu, force=True)
    assert path.read_bytes() == content
    table.add(trials[0], 3)
    assert [row["time_us"] for row in rows_of(path)] == ["3.000"]


def test_an_output_that_cannot_or_may_not_be_written_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent" / "timings.csv"):
        with pytest.raises(CannotStartError, match="Cannot write"):
            Table(path, [], Gpu("Mine"), force=True)
    profile = tmp_path / "card.json"
    profile.write_text(json.dumps(H100.profile))
    with pytest.raises(rooftile.RooftileError, match="also an input"):
        rooftile.bench.run(SMALL, device=profile, output=profile, force=True)


@pytest.mark.parametrize(
    "options",
    [{"copies": 2}, {"quantises_a": True, "dtype": "fp8"}, {"form": "tma"}, {"family": "cutlass3"}],
    ids=lambda options: next(iter(options)),
)
def test_what_would_not_be_timed_is_refused(options):
    with pytest.raises(rooftile.RooftileError) as refusal:
        plans_of(SMALL, **options)
    assert refusal.value.field == next(iter(options))


def test_the_whole_space_starts_with_the_picks():
    plans = plans_of((512, 4096, 4096), LAYER | {"tokens": 64}, top="all")
    picks = rooftile.rank(512, 4096, 4096, device=H100, top=5)
    assert len(plans[0].predicted_us) == picks.report.candidates_scored
    assert list(plans[0].predicted_us.values())[:5] == pytest.approx([pick.predicted_us for pick in picks])
    assert Counter(trial.case for trial in order_trials(plans)[:10]) == {plan.case: 5 for plan in plans}


def test_amd_configs_have_the_exports_options():
    (plan,) = plans_of("4096x4096x4096", top=10, device=rooftile.Device("mi300x"))
    assert any(config.instruction for config in plan.predicted_us)
    for config in plan.predicted_us:
        assert config.matrix_instr_nonkdim == (16 if config.instruction else 0)
        assert config.kpack == 2


def test_a_models_config_gives_its_layer_at_the_engines_batch_sizes():
    plans = plans_of(ROOT / "docs/examples/moe-config.json", top=1, tp=4)
    assert len(plans) == 18
    assert {(plan.case.tp, plan.case.part) for plan in plans} == {(4, "gemms")}
    assert plans_of(LAYER | {"tokens": 8}, top=1, part="layer")[0].case.part == "layer"


@pytest.mark.parametrize("routing", ["uniform", "balanced", "power-law-1.2"])
@pytest.mark.parametrize(
    ("experts", "top_k", "ep"), [(8, 2, 1), (8, 8, 2), (160, 6, 1), (384, 8, 1), (256, 8, 32)]
)
def test_a_batch_has_the_load_of_its_row(routing, experts, top_k, ep):
    layer = LAYER | {"experts": experts, "top_k": top_k, "ep": ep, "routing": routing}
    for case, _ in plans_of(layer, top=1, tokens="1,3,40,1000"):
        load = rooftile.ask("moe_rank", device=H100, tokens=case.tokens, top=1, **layer).load
        ids = choose_experts(case.rows_of_experts, case.local_experts, experts, case.tokens, top_k)
        assert all(len(set(token)) == top_k for token in ids.tolist())
        rows = torch.bincount(ids.flatten(), minlength=experts)[: case.local_experts]
        assert abs(rows.sum() - load.rows) <= 0.5
        assert abs(rows.count_nonzero() - load.touched) <= 0.5
        assert abs(rows.max() - load.rows_by_expert[0]) <= 1 + 0.02 * rows.max()


def test_regret_is_against_the_fastest_and_absent_for_a_pick_that_failed():
    times = [None, 15.0, 12.0, 30.0, 30.0, 10.0]
    results = ProblemResults(None, [Timing(None, "timed" if us else "failed", us, 1.0, "") for us in times])
    assert [results.regret(top) for top in (1, 2, 5, 6)] == [None, 0.5, pytest.approx(0.2), 0]


def test_a_sweep_that_was_cut_short_says_what_it_missed():
    timings = [Timing(None, "timed", 10.0, 8.0, ""), Timing(None, "unreached", None, 12.0, "")]
    assert "1.50 times at least" in regret_sentences(Results([ProblemResults(None, timings)]))[-1]
    assert "not whole" not in str(regret_sentences(Results([ProblemResults(None, timings[:1])])))


def test_the_twenty_problems_can_be_planned_on_any_gpu():
    for name, dtype in {"h100-sxm": "fp8", "a100-sxm-80": "int8", "mi300x": "fp8", "t4": None}.items():
        device = rooftile.Device(name)
        assert eight_bit_type(device) == dtype
        assert len(plans_of(*usual_problems(dtype), top=1, device=device)) == 20


@pytest.fixture
def on_gpu(tmp_path):
    """The script in a tree of its own. Its wheel holds the package, with a probe that needs no driver."""
    script = tmp_path / "tree/scripts/on-gpu"
    script.parent.mkdir(parents=True)
    script.write_bytes((ROOT / "scripts/on-gpu").read_bytes())
    (tmp_path / "tree/build/dist").mkdir(parents=True)
    with zipfile.ZipFile(tmp_path / "tree/build/dist/rooftile-0-py3-none-any.whl", "w") as wheel:
        for pattern in ("*.py", "*.so", "bench/*.py"):
            for file in PACKAGE.glob(pattern):
                wheel.write(file, file.relative_to(PACKAGE.parent))
        wheel.writestr("rooftile/_program/bin/rooftile", '#!/usr/bin/env bash\necho "$@" >"${!#}"\n')
    return "bash", script


def test_on_gpu_does_all_its_steps(run, on_gpu, tmp_path):
    pins = {"pins": "64x64x64,stages=2"}
    problems = [
        {"shape": SMALL, **pins},
        {"shape": "32x128x64", **pins},
        LAYER | pins | {"tokens": 8, "part": "layer"},
    ]
    (tmp_path / "problems.json").write_text(json.dumps(problems))
    printed = run(*on_gpu, "--problems", "problems.json", "-o", "out", "--minutes", "60", path=())
    folder = tmp_path / "out"
    summary = (folder / "summary.txt").read_text()
    assert summary in printed
    assert summary.count(": done in ") == 7
    assert "Top-5 regret: 0.0% as a geometric mean over 3 of 3 problems" in summary
    assert (folder / "profile.json").read_text().startswith("probe --backend cuda")
    timings = len(rows_of(folder / "timings.csv"))
    assert json.loads((folder / "evaluation.json").read_text())["timings"] == timings > 3
    assert "not empty" in run(*on_gpu, "-o", "out", path=(), status=2)


def test_on_gpu_says_what_is_missing(run, on_gpu, tmp_path):
    assert "sees no GPU" in run(*on_gpu, path=(), machine="none", status=3)
    assert "times nothing" in run(*on_gpu, path=(), machine="interpreter", status=3)
    next((tmp_path / "tree/build/dist").iterdir()).unlink()
    run(sys.executable, "-m", "venv", "--without-pip", "bare", machine="none")
    printed = run(*on_gpu, path=(), machine="none", PYTHON="bare/bin/python", status=3)
    assert all(f"has no {name}" in printed for name in ("PyTorch", "Triton", "rooftile"))
    assert not list(tmp_path.glob("on-gpu-*"))
