import base64
import gzip
import json
import zlib

import pytest
from program import EXAMPLES, report_of

import rooftile
from rooftile import Device, RooftileError, RooftileWarning


def test_every_way_to_name_a_device_gives_it(tmp_path):
    device = Device("h100-sxm")
    assert (device.id, device.name, device.arch) == ("h100-sxm", "H100 SXM", "sm_90")
    assert device.profile == report_of("devices", "h100-sxm")
    text = json.dumps(device.profile)
    (tmp_path / "card.json").write_text(text, encoding="utf-16")
    (tmp_path / "card.gz").write_bytes(gzip.compress(text.encode()))
    files = [tmp_path / "card.json", str(tmp_path / "card.gz")]
    assert {Device(given) for given in ["NVIDIA H100 80GB HBM3", device, device.profile, text, *files]} == {
        device
    }
    assert device in rooftile.devices()


def test_a_link_is_a_device():
    profile = json.loads((EXAMPLES / "my-card.json").read_text())
    state = zlib.compress(json.dumps({"profile": json.dumps(profile)}).encode())
    link = "#1." + base64.urlsafe_b64encode(state).decode().rstrip("=")
    assert Device(link) == Device(profile)
    with pytest.raises(RooftileError, match="link"):
        Device(link[:-20])


def test_a_file_is_read_again_when_it_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("l40s", "mi300x"):
        (tmp_path / "mine").write_text(json.dumps(Device(name).profile))
        assert rooftile.rank(64, 64, 64, device="mine", top=1).device.id == name


def test_changed_figures_reach_the_times_and_the_report():
    ranking = rooftile.rank(512, 512, 512, device=Device("l40s", sms=20), top=1)
    assert ranking.report.device.sms == 20
    assert ranking == rooftile.rank(512, 512, 512, device="l40s", sms=20, top=1)
    assert Device("l40s", sms=20) != Device("l40s")


def test_a_calibration_that_is_ignored_warns():
    stale = {"model_version": "old", "family": "triton", "timings": 9, "constants": {}}
    with pytest.warns(RooftileWarning, match="calibrat"):
        Device({**Device("l40s").profile, "calibrations": [stale]})


def test_a_cpu_has_a_bound_and_no_ranking():
    cpu = EXAMPLES / "cpu.json"
    printed = report_of("bound", "-d", cpu, "--flops", "1e9", "--bytes", "1e6", "--dtype", "fp32")
    assert (
        rooftile.ask("bound", device=cpu, flops=1e9, bytes=1e6, dtype="fp32").limit_us == printed["limit_us"]
    )
    with pytest.raises(RooftileError, match="cpu.json"):
        Device(cpu)


@pytest.mark.parametrize(
    ("content", "words"), [(None, "Cannot read"), ("l40s", "not a profile"), ("{", "JSON")]
)
def test_a_bad_file_is_named(tmp_path, content, words):
    path = tmp_path / "card.json"
    if content:
        path.write_text(content)
    with pytest.raises(RooftileError, match=f"card.json: .*{words}"):
        Device(path)


@pytest.mark.parametrize(
    "call",
    [
        Device,
        lambda: rooftile.rank(8, 8, 8),
        lambda: rooftile.workload([(8, 8, 8)]),
        lambda: rooftile.ask("bound", shape="8x8x8"),
        lambda: rooftile.export_moe(64, 64, 4, 2),
    ],
)
def test_no_gpu_stands_in_for_one_that_is_not_named(call):
    with pytest.raises(RooftileError, match="No GPU was found"):
        call()
