import csv
import io
import pickle
from types import SimpleNamespace

import pytest
from program import EXAMPLES, output_of

import rooftile
from rooftile import RooftileError, RooftileWarning

GEMM = (4096, 4096, 4096)
CONFIG = {"block_m": 128, "block_n": 64, "block_k": 32, "stages": 4, "warps": 8, "group_m": 4}


def like_triton(kwargs, **options):
    return SimpleNamespace(kwargs=kwargs, **{"num_warps": 4, "num_stages": 3, "num_ctas": 1, **options})


def test_every_way_to_write_a_config_gives_its_score():
    constants = {"BLOCK_SIZE_M": 128, "BLOCK_N": 64, "BK": 32, "GROUP_M": 4, "EVEN_K": True, "ACT": "a, b: {"}
    first, *others = rooftile.score(
        [
            CONFIG,
            {name: float(value) for name, value in CONFIG.items()} | {"split_k": float("nan")},
            {**constants, "num_warps": 8, "num_stages": 4},
            like_triton(constants, num_warps=8, num_stages=4),
            "128x64x32 stages=4 warps=8 group_m=4",
        ],
        *GEMM,
        device="l40s",
    )
    assert CONFIG.items() <= first.items()
    assert first.low_us < first.predicted_us < first.high_us and first.fit == "fits"
    assert others == [first] * 4
    assert rooftile.score([first], *GEMM, device="l40s") == [first]


def test_a_triton_config_without_a_group_walks_by_rows():
    configs = [like_triton({"ROWS": 64, "COLUMNS": 64, "DEPTH": 32})]
    assert rooftile.score(configs, *GEMM, device="l40s", names=["ROWS", "COLUMNS", "DEPTH"])[0].group_m == 1
    with pytest.raises(RooftileError, match="ROWS"):
        rooftile.score(configs, *GEMM, device="l40s")


def test_scores_and_tables_are_the_command_lines():
    table = EXAMPLES / "configs.csv"
    printed = list(csv.DictReader(io.StringIO(output_of("score", table, "-d", "l40s"))))
    given = list(csv.DictReader(io.StringIO(table.read_text())))
    scores = rooftile.score(given, *GEMM, device="l40s")
    assert [(score.predicted_us, score.fit, score.fit_reason) for score in scores] == [
        (float(row["predicted_us"]), row["fit"], row["fit_reason"]) for row in printed
    ]
    assert [score.fit for score in scores] == ["fits", "fails"]
    for source in (table, table.read_bytes(), given):
        rows = rooftile.score_table(source, device="l40s").rows()
        assert [list(row) for row in rows] == [list(row) for row in printed]
        assert [(row["m"], row["predicted_us"]) for row in rows] == [(4096, it.predicted_us) for it in scores]


def test_a_table_mixes_operations_and_keeps_its_own_columns():
    layer = {"tokens": 32, "hidden": 2048, "intermediate": 512, "experts": 16, "top_k": 2}
    attention = {"batch": 4, "q_len": 1, "kv_len": 512, "heads": 8, "kv_heads": 2, "head_dim": 128}
    tile = {"block_m": 16, "block_n": 64, "block_k": 64}
    rows = [
        {"m": 64, "n": 64, "k": 64, **tile, "note": 'a, "b"'},
        {"op": "moe", **layer, **tile, "note": "007"},
    ]
    rows += [{"op": "attention", **attention}, {"op": "all_reduce", "gpus": 8, "bytes": 1 << 20}]
    gemm, moe, *others = rooftile.score_table(rows, device="h200", dtype="fp16")
    assert (
        gemm.predicted_us == rooftile.score([tile], 64, 64, 64, device="h200", dtype="fp16")[0].predicted_us
    )
    assert (
        moe.predicted_us == rooftile.score_moe([tile], **layer, device="h200", dtype="fp16")[0].predicted_us
    )
    assert (gemm.note, moe.note) == ('a, "b"', "007")
    assert [(row.op, row.predicted_us > 0) for row in others] == [("attention", True), ("all_reduce", True)]


def test_text_that_looks_like_a_number_stays_as_it_was_given():
    (row,) = rooftile.score_table(
        [{"m": 8, "n": 8, "k": 8, "commit": "1e5", "python": "3.10"}], device="l40s"
    )
    assert (row.m, row.commit, row.python) == (8, "1e5", "3.10")


def test_a_row_that_cannot_be_weighed_stays_with_its_reason():
    with pytest.warns(RooftileWarning, match="without a prediction") as caught:
        (row,) = rooftile.score_table([{"m": 8, "n": 8, "k": 8, "dtype": "int32"}], device="l40s")
    assert (row.fit, row.predicted_us) == ("fails", None)
    assert caught[0].filename == __file__


def test_a_library_has_a_time_and_no_tile():
    (scored,) = rooftile.score([{}], *GEMM, device="l40s", family="library")
    assert scored.block_m is None
    assert scored.predicted_us == rooftile.rank(*GEMM, device="l40s", family="library")[0].predicted_us


def test_nothing_scores_as_nothing_but_the_question_is_checked():
    assert rooftile.score([], *GEMM, device="l40s") == []
    assert rooftile.score_table([], device="l40s") == []
    with pytest.raises(RooftileError, match="m is"):
        rooftile.score([], 0, 8, 8, device="l40s")


@pytest.mark.parametrize(
    ("configs", "words"),
    [
        ([CONFIG, {**CONFIG, "block_m": -1}], "index 1.*block_m"),
        ([{**CONFIG, "block_m": 70_000}], "index 0.*block_m"),
        ([{"blok_m": 64, "block_n": 64, "block_k": 64}], "blok_m"),
        ([like_triton(CONFIG, num_ctas=2)], "num_ctas"),
        ([7], "type int"),
        (CONFIG, "not a list"),
    ],
)
def test_a_bad_config_is_named(configs, words):
    with pytest.raises(RooftileError, match=words):
        rooftile.score(configs, *GEMM, device="l40s")


def test_a_prepared_list_gives_the_fastest_that_launch():
    sides = (16, 64, 256)
    configs = [{"block_m": m, "block_n": n, "block_k": 128, "stages": 3} for m in sides for n in sides]
    prepared = rooftile.prepare(configs, device="l40s", dtype="fp8", layout="rc")
    for m, options in [(1, {}), (700, {"batch": 4}), (4096, {"dtype": "fp16"})]:
        scores = rooftile.score(configs, m, 4096, 1024, device="l40s", **{"dtype": "fp8", **options})
        launching = sorted((it.predicted_us, index) for index, it in enumerate(scores) if it.fit != "fails")
        assert 3 < len(launching) < len(configs)
        for copy in (prepared, pickle.loads(pickle.dumps(prepared))):
            picks = copy.best(m, 4096, 1024, top=3, **options)
            assert [(pick.predicted_us, pick.index) for pick in picks] == launching[:3]
    assert rooftile.prepare(configs[-1:], device="l40s").best(*GEMM).rows() == []
    with pytest.raises(RooftileError, match="to prepare"):
        prepared.best(*GEMM, sms=20)
