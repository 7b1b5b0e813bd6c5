import copy
import json
import pickle
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from program import output_of, report_of

import rooftile
from rooftile import RooftileError, _core

GEMM = (512, 1024, 2048)
LAYER = (32, 2048, 512, 16, 2)
LAYER_WORDS = "--tokens 32 --hidden 2048 --intermediate 512 --experts 16 --top-k 2"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"device": "h100-sxm", "dtype": "fp16", "top": 4}, "-d h100-sxm --dtype fp16 --top 4"),
        ({"device": "l40s", "portfolio": False, "split_k": True}, "-d l40s --no-portfolio --split-k"),
        ({"device": "h200", "family": "cutlass3", "batch": 3}, "-d h200 --family cutlass3 --batch 3"),
        ({"device": "mi300x", "family": "tensile", "layout": "rr"}, "-d mi300x --family tensile --layout rr"),
        ({"device": "b200", "dtype": "nvfp4", "top": 2}, "-d b200 --dtype nvfp4 --top 2"),
        ({"device": "a100-sxm-80", "family": "library"}, "-d a100-sxm-80 --family library"),
        ({"device": "l40s", "sms": 70, "clock_mhz": 1500.5}, "-d l40s --sms 70 --clock-mhz 1500.5"),
        ({"device": "l40s", "pins": {"block_k": 32, "num_warps": 8}}, "-d l40s --pin block_k=32,warps=8"),
        ({"device": "l40s", "names": {"group_m": None}}, "-d l40s --names group_m=none"),
    ],
)
def test_a_ranking_is_the_command_lines(options, words):
    ranking = rooftile.rank(*GEMM, **options)
    printed = report_of("rank", "512x1024x2048", *words.split())
    for config, fields in zip(ranking, printed["configs"], strict=True):
        assert {name: getattr(config, name) for name in fields} == fields
    assert (ranking.answer, ranking.warnings) == (printed["answer"], printed["warnings"])


@pytest.mark.parametrize("family", ["triton", "library"])
def test_a_layers_ranking_is_the_command_lines(family):
    ranking = rooftile.rank_moe(*LAYER, device="h200", family=family, tp=2)
    printed = report_of("rank", *LAYER_WORDS.split(), "-d", "h200", "--family", family, "--tp", "2")
    assert [dict(config) for config in ranking] == printed["configs"]
    assert ranking.report.load == printed["load"]


def test_parameters_and_times_need_no_report(monkeypatch):
    monkeypatch.delattr(_core, "ask")
    best = rooftile.rank(*GEMM, device="l40s", top=2)[0]
    assert best.block_m * best["stages"] * best.predicted_us > 0
    assert rooftile.score([best], *GEMM, device="l40s")[0].predicted_us == best.predicted_us


def test_a_ranking_is_a_sequence():
    ranking = rooftile.rank(*GEMM, device="l40s", top=3, portfolio=False)
    assert [config.rank for config in ranking] == [1, 2, 3]
    assert ranking[-1].rank == 3
    assert ranking[1:] == [ranking[1], ranking[2]]
    assert len({*ranking, *ranking}) == 3
    assert ranking[0].text in repr(ranking[0]) and ranking[2].text in repr(ranking)
    assert "why" in dir(ranking[0])
    with pytest.raises(IndexError):
        ranking[3]
    with pytest.raises(AttributeError, match="block_x"):
        _ = ranking[0].block_x


def test_rows_are_flat():
    ranking = rooftile.rank(*GEMM, device="l40s", top=2)
    rows = json.loads(json.dumps(ranking.rows()))
    assert [row["waves.count"] for row in rows] == [config.waves.count for config in ranking]
    assert not any(isinstance(value, dict) for value in rows[0].values())


def test_a_result_pins_its_own_config():
    second = rooftile.rank(*GEMM, device="h200", family="cutlass3", top=2)[1]
    (pinned,) = rooftile.rank(*GEMM, device="h200", family="cutlass3", pins=second)
    assert (pinned.text, pinned.predicted_us) == (second.text, second.predicted_us)
    assert rooftile.ask(
        "why_not", shape="512x1024x2048", device="h200", family="cutlass3", config=second
    ).offered


def test_a_later_change_to_the_options_changes_no_ranking():
    pins = {"block_m": 32}
    ranking = rooftile.rank(*GEMM, device="l40s", pins=pins, top=1)
    pins["block_m"] = 64
    assert ranking[0].text.startswith("32x")


@pytest.mark.parametrize(
    "make",
    [
        lambda: rooftile.rank(*GEMM, device="l40s", top=2),
        lambda: rooftile.rank(*GEMM, device=rooftile.Device("l40s", sms=70), top=1)[0],
        lambda: rooftile.rank_moe(*LAYER, device="l40s", top=2),
        lambda: rooftile.score(["64x64x64"], *GEMM, device="l40s"),
        lambda: rooftile.prepare(["64x64x64"], device="l40s").best(*GEMM),
        lambda: rooftile.export(*GEMM, device="l40s", top=1),
        lambda: rooftile.workload([GEMM], device="l40s"),
        lambda: rooftile.diagnose(compute_pct=12, dram_pct=90),
        lambda: rooftile.Device("l40s", sms=70),
    ],
)
def test_results_pickle_and_copy(make):
    result = make()
    for again in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert type(again) is type(result) and again == result and repr(again) == repr(result)


@pytest.mark.parametrize(
    ("sizes", "options", "code", "field", "words"),
    [
        ((0, 8, 8), {}, "bad_input", "m", "from 1 to"),
        ((8, 2**70, 8), {}, "limit_exceeded", "n", "n is"),
        ((8, 8, 8.5), {}, "bad_input", "k", "8.5"),
        ((True, 8, 8), {}, "bad_input", "m", "true"),
        ((None, 8, 8), {}, "bad_input", "m", "missing"),
        (([8, 128], 8, 8), {}, "bad_input", "m", "8"),
        (GEMM, {"dtype": "bf17"}, "bad_input", "dtype", "bf17"),
        (GEMM, {"top": 0}, "bad_input", "top", "from 1"),
        (GEMM, {"famly": "ck"}, "bad_input", "famly", "family"),
        (GEMM, {"tokens": [1, 2]}, "bad_input", "tokens", "Unknown option"),
        (GEMM, {"pins": {"blok_m": 64}}, "bad_input", "pins", "blok_m"),
        (GEMM, {"family": "ck"}, "unsupported_family", "family", "L40S"),
        (GEMM, {"device": "l41"}, "unknown_device", "device", "l41"),
        (GEMM, {"device": 3.5}, "bad_input", "device", "not a GPU"),
    ],
)
def test_bad_input_raises_with_its_cause(sizes, options, code, field, words):
    with pytest.raises(RooftileError, match=words) as raised:
        rooftile.rank(*sizes, **{"device": "l40s", **options})
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.code, error.field, str(error)) == (code, field, str(raised.value))


def test_threads_get_the_same_answers():
    def best(m):
        return dict(rooftile.rank(m, 256, 256, device="l40s", top=1, pins={"block_k": 64})[0])

    sizes = [1, 16, 300, 4096] * 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(best, sizes)) == [best(m) for m in sizes]


def test_an_export_is_the_command_lines():
    printed = output_of("rank", "512x1024x2048", "-d", "l40s", "--top", "3", "--export", "triton")
    assert rooftile.export(*GEMM, device="l40s", top=3).text == printed
    exported = rooftile.rank(*GEMM, device="l40s", top=3).export()
    assert str(exported) == printed and len(exported.rows()) == 3


def test_an_export_of_several_files_is_the_command_lines(tmp_path):
    output_of("rank", "512x1024x2048", "-d", "mi300x", "--export", "ck", "-o", f"{tmp_path}/")
    exported = rooftile.export(*GEMM, device="mi300x", target="ck")
    assert {file.name: file.text for file in exported.files} == {
        path.name: path.read_text() for path in tmp_path.glob("[!.]*")
    }
    assert exported["command"].endswith("--export ck -o configs/")
    with pytest.raises(RooftileError, match="files"):
        _ = exported.text


@pytest.mark.parametrize(("target", "count"), [("vllm", 1), ("sglang", 2)])
def test_an_engines_moe_files_are_those_that_their_command_writes(tmp_path, monkeypatch, target, count):
    monkeypatch.chdir(tmp_path)
    exported = rooftile.export_moe(*LAYER[1:], device="h200", target=target)
    output_of(*shlex.split(exported["command"])[1:])
    written = {str(path.relative_to("configs")): path.read_text() for path in Path("configs").rglob("*.json")}
    assert len(written) == count
    assert {file.name: file.text for file in exported.files} == written


def test_saving_replaces_no_other_file(tmp_path):
    exported = rooftile.export_moe(*LAYER[1:], device="h200", tokens=[1, 64])
    (path,) = exported.save(tmp_path / "configs")
    assert path.name == "E=16,N=512,device_name=NVIDIA_H200.json"
    assert exported.save(path.parent) == [path]
    path.write_text("tuned by hand")
    with pytest.raises(RooftileError, match="force=True"):
        exported.save(path.parent)
    assert path.read_text() == "tuned by hand"
    exported.save(path.parent, force=True)
    assert list(path.parent.iterdir()) == [path] and path.read_text() == exported.text
