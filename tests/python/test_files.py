import gzip
import io
import json
import os
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from program import EXAMPLES, output_of, report_of

import rooftile
from rooftile import RooftileError, RooftileWarning
from rooftile._files import File

TRACE = EXAMPLES / "trace.json"
SHAPES = b"m,n,k\n1,512,512\n256,256,1024\n"


def test_a_workload_is_the_command_lines():
    config = EXAMPLES / "config.json"
    printed = report_of(
        "workload", config, "-d", "h200", "--family", "library", "--tokens", "1,64", "--tp", 2
    )
    options = {"device": "h200", "family": "library", "tokens": [1, 64], "tp": 2}
    workload = rooftile.workload(config, **options)
    assert workload == printed
    assert workload.answer in repr(workload)
    assert [row["m"] for row in workload.rows()] == [shape.m for shape in workload.shapes]
    assert rooftile.workload(json.loads(config.read_text()), threads=1, **options).totals == workload.totals
    with pytest.raises(RooftileError, match="shapes"):
        workload.rows("totals")


def test_the_operations_of_a_models_steps_are_rows():
    workload = rooftile.workload(EXAMPLES / "config.json", device="h200", family="library", tokens=[1, 64])
    rows = workload.rows("ops")
    assert len(workload.rows("steps")) == 2
    for step in workload.steps:
        total_us = sum(row["total_us"] for row in rows if row["step"] == step.name)
        assert total_us == pytest.approx(step.predicted_us)


def test_evaluate_takes_its_table_as_other_commands_take_files(tmp_path):
    table = EXAMPLES / "timings.csv"
    expected = rooftile.ask("evaluate", text=table.read_text(), device="l40s")
    for given in (table, gzip.compress(table.read_bytes())):
        assert rooftile.ask("evaluate", given, device="l40s") == expected
    with pytest.raises(RooftileError, match="2 tables"):
        rooftile.ask("evaluate", table, SHAPES, device="l40s")
    with pytest.raises(RooftileError, match=r"absent\.csv: Cannot read it"):
        rooftile.ask("evaluate", tmp_path / "absent.csv", device="l40s")


def test_a_diagnosis_is_the_command_lines():
    before, after = EXAMPLES / "before.txt", EXAMPLES / "after.txt"
    diagnosis = rooftile.diagnose(after, baseline=before)
    assert report_of("diagnose", after, "--baseline", before).items() <= diagnosis.items()
    assert diagnosis.baseline and [row["name"] for row in diagnosis.rows()] == [
        it.name for it in diagnosis.kernels
    ]


def test_a_workloads_export_is_the_command_lines(tmp_path):
    (tmp_path / "shapes.csv").write_bytes(SHAPES)
    printed = output_of("workload", tmp_path / "shapes.csv", "-d", "l40s", "--export", "triton")
    exported = rooftile.export_workload(tmp_path / "shapes.csv", device="l40s")
    assert exported.text == printed
    assert exported.files[0].name in repr(exported)


def test_every_way_to_give_shapes_gives_them(tmp_path):
    header, first, second = SHAPES.splitlines(keepends=True)
    folder = tmp_path / "run"
    (folder / "inner").mkdir(parents=True)
    (folder / "a.csv").write_bytes(header + first)
    (folder / "inner" / os.fsdecode(b"\xff.gz")).write_bytes(gzip.compress(header + second))
    (folder / ".hidden.csv").write_bytes(SHAPES)
    (folder / "notes.txt").write_text("Not a table.")

    def shapes(*inputs):
        workload = rooftile.workload(*inputs, device="l40s", family="library")
        return sorted((shape.m, shape.n, shape.k, shape.calls) for shape in workload.shapes)

    for inputs in [
        [SHAPES],
        [gzip.compress(header) + gzip.compress(first + second)],
        [io.BytesIO(SHAPES)],
        [io.StringIO(SHAPES.decode())],
        [folder],
        [str(folder), folder / "a.csv"],
        [[folder / "a.csv", header + second]],
        [(folder / "inner").iterdir(), folder / "a.csv"],
        [[(1, 512, 512), {"k": 1024, "m": 256, "n": 256}]],
    ]:
        assert shapes(*inputs) == [(1, 512, 512, 1), (256, 256, 1024, 1)]


def test_a_trace_names_its_own_gpu_even_through_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, TRACE.read_bytes())
    os.close(writing)
    try:
        assert rooftile.workload(f"/dev/fd/{reading}", family="library").device.id == "a100-sxm-80"
    finally:
        os.close(reading)
    with pytest.raises(RooftileError, match="not in the catalogue"):
        rooftile.workload(TRACE.read_bytes().replace(b"NVIDIA A100-SXM4-80GB", b"Invented"))


def test_rows_have_the_same_columns_where_an_object_is_null():
    rows = rooftile.diagnose(TRACE).rows()
    assert len({tuple(row) for row in rows}) == 1
    assert not any(isinstance(value, dict) for row in rows for value in row.values())


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("no-such-file.csv", "no-such-file.csv: Cannot read it: No such file"),
        ("x" * 5000, "Cannot read it"),
        (SHAPES.decode(), "as bytes"),
        (b"\x1f\x8b\x08 is no gzip at all", "gzip data is damaged"),
        (b"\x28\xb5\x2f\xfd" + bytes(100), "(?i)zst"),
        (b"\xfe\xfd not a table", "."),
        ([(1, 2)], "index 0"),
        (7, "type int"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_raises_with_its_cause(given, words):
    with pytest.raises(RooftileError, match=words):
        rooftile.workload(given, device="l40s")


def test_an_empty_folder_is_named(tmp_path):
    with pytest.raises(RooftileError, match="holds no files"):
        rooftile.diagnose(tmp_path)


def test_gzip_that_is_cut_off_is_read_with_a_warning():
    with pytest.warns(RooftileWarning, match="cut off"):
        workload = rooftile.workload(gzip.compress(SHAPES)[:-6], device="l40s", family="library")
    assert len(workload.shapes) == 2


def test_a_large_trace_is_streamed(tmp_path):
    padded = tmp_path / "trace.json.gz"
    opening, rest = TRACE.read_bytes().rsplit(b"]", 1)
    padded.write_bytes(gzip.compress(opening + (b" " * 1023 + b"\n") * 8192 + b"]" + rest))
    tracemalloc.start()
    try:
        total_us = rooftile.diagnose(padded).total_us
        assert tracemalloc.get_traced_memory()[1] < 5 << 20
    finally:
        tracemalloc.stop()
    assert total_us == rooftile.diagnose(TRACE).total_us


def test_an_interrupt_while_reading_reaches_the_caller(monkeypatch):
    def pieces(_):
        yield SHAPES * 10_000
        raise KeyboardInterrupt

    monkeypatch.setattr(File, "pieces", pieces)
    with pytest.raises(KeyboardInterrupt):
        rooftile.workload(SHAPES, device="l40s")


def test_threads_read_files_together():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(rooftile.diagnose, [TRACE] * 8)) == [rooftile.diagnose(TRACE)] * 8
