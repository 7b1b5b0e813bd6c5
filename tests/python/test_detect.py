"""Finding the GPU, with stand-ins for PyTorch and Triton."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
from stand_ins import A4000, H100, L40S, CompilingDriver, card, cuda_with

import rooftile
from rooftile import detect

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def machine(monkeypatch):
    def install(*cards, driver=None):
        runtime = driver and SimpleNamespace(driver=SimpleNamespace(active=driver))
        monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda_with(*cards)))
        monkeypatch.setitem(sys.modules, "triton.runtime", runtime)

    detect._identify.cache_clear()
    return install


def test_a_card_of_the_catalogue_is_found_in_silence(machine):
    machine(H100, L40S, card("AMD Instinct MI300X", 94, 304, gcnArchName="gfx942:sramecc+:xnack-"))
    assert [detect.current_device(index).id for index in (None, 1, 2)] == ["h100-sxm", "l40s", "mi300x"]
    assert rooftile.rank(512, 512, 512, top=2) == rooftile.rank(512, 512, 512, top=2, device="h100-sxm")


def test_another_card_is_built_from_its_properties_with_one_warning(machine):
    machine(A4000)
    with pytest.warns(rooftile.RooftileWarning, match="RTX A4000.*catalogue lacks"):
        figures = rooftile.Device().profile["device"]["figures"]
    assert figures["sms"]["value"] == 48
    assert figures["dram_bytes_per_s"]["value"] == 448e9
    assert figures["shared_bytes_per_block"]["value"] == 101376
    assert figures["matrix_bf16_ops_per_s"]["origin"] == "estimated"
    assert rooftile.rank(512, 512, 512).device.name == "NVIDIA RTX A4000"


def test_triton_is_asked_if_pytorch_has_no_gpu(machine):
    driver = CompilingDriver(SimpleNamespace(backend="cuda", arch=90))
    machine(driver=driver)
    with pytest.warns(rooftile.RooftileWarning, match="Only the GPU's architecture, sm_90.*H100 SXM"):
        assert detect.current_device().arch == "sm_90"

    properties = {"multiprocessor_count": 114, "max_shared_mem": 232448, "mem_clock_rate": 0}
    driver.utils = SimpleNamespace(get_device_properties=lambda index: properties)
    with pytest.warns(rooftile.RooftileWarning, match="unnamed sm_90.*H100 PCIe"):
        assert detect.current_device().profile["device"]["figures"]["sms"]["value"] == 114


@pytest.mark.parametrize(
    ("cards", "cause"), [((), "No GPU was found.*device="), ((card("GTX 1080", 61, 20),), "sm_61")]
)
def test_no_usable_gpu_is_an_error(machine, cards, cause):
    machine(*cards)
    with pytest.raises(rooftile.RooftileError, match=cause):
        rooftile.rank(512, 512, 512)


def test_the_hooks_are_attributes_and_import_neither_library():
    code = """
import sys, rooftile
sys.modules["torch"] = sys.modules["triton"] = None
assert callable(rooftile.triton.prune()["early_config_prune"]) and not rooftile.inductor.enable()
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "leaves TorchInductor as it is" in done.stderr
