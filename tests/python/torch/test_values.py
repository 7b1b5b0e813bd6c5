"""The values of real libraries, which the package takes without importing any of them."""

import numpy as np
import pandas as pd
import pytest
import torch
import triton
import triton.language as tl
from program import EXAMPLES

import rooftile


@pytest.mark.parametrize(
    ("dtype", "name"),
    [
        (torch.bfloat16, "bf16"),
        (torch.half, "fp16"),
        (torch.float32, "fp32"),
        (torch.float8_e4m3fn, "fp8"),
        (torch.int8, "int8"),
        (np.float16, "fp16"),
        (np.dtype("float32"), "fp32"),
        (np.int8, "int8"),
        (tl.bfloat16, "bf16"),
        (tl.float8e4nv, "fp8"),
    ],
)
def test_dtypes(dtype, name):
    ranking = rooftile.rank(256, 256, 256, device="h200", dtype=dtype, top=1, pins="128x128x64")
    assert ranking.report.problem.dtype == name
    assert ranking[0].predicted_us == ranking.report.configs[0].predicted_us


def test_numbers():
    plain = rooftile.rank(64, 128, 256, device="l40s", top=2, split_k=True)
    sizes = (np.int32(64), torch.tensor(128), np.float64(256))
    assert rooftile.rank(*sizes, device="l40s", top=np.uint8(2), split_k=np.True_) == plain
    cover = rooftile.ask("cover", m=1, n=128, k=256, device="l40s", tokens=np.array([1, 128]))
    assert [point.tokens for point in cover.points] == [1, 128]


def test_a_triton_config():
    config = triton.Config(
        {"BLOCK_M": 64, "BLOCK_N": 32, "BLOCK_K": 32, "SPLIT_K": 2}, num_warps=2, num_stages=5
    )
    (scored,) = rooftile.score([config], 512, 512, 512, device="l40s")
    assert (scored.block_n, scored.split_k, scored.warps, scored.stages, scored.group_m) == (32, 2, 2, 5, 1)


def test_results_become_data_frames_and_back():
    ranking = rooftile.rank(512, 512, 512, device="l40s", top=3)
    frame = pd.DataFrame(ranking.rows())
    times = [config.predicted_us for config in ranking]
    assert list(frame.predicted_us) == times and frame["waves.count"].dtype == np.int64
    assert [it.predicted_us for it in rooftile.score(frame, 512, 512, 512, device="l40s")] == times
    table = frame[["block_m", "block_n", "block_k", "stages", "warps", "group_m"]].assign(m=512, n=512, k=512)
    assert list(pd.DataFrame(rooftile.score_table(table, device="l40s").rows()).predicted_us) == times
    assert len(pd.DataFrame(rooftile.workload(table, device="l40s").rows())) == 1
    diagnosis = rooftile.diagnose(EXAMPLES / "trace.json")
    assert len(pd.DataFrame(diagnosis.rows())) == diagnosis.kernel_count


def test_shapes_as_an_array():
    workload = rooftile.workload(np.array([[1, 64, 64], [64, 64, 64]]), device="l40s", family="library")
    assert sorted(shape.m for shape in workload.shapes) == [1, 64]


def test_a_torch_device_is_looked_for():
    with pytest.raises(rooftile.RooftileError, match="No GPU was found"):
        rooftile.Device(torch.device("cuda", 1))
    with pytest.raises(rooftile.RooftileError, match="not a GPU"):
        rooftile.Device(torch.device("cpu"))
