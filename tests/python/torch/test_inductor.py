"""The hook inside real TorchInductor: its lists of CUDA choices, and whole compiles on the CPU."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy
import torch
import triton
from stand_ins import H100, CompilingDriver
from torch._dynamo.device_interface import CudaInterface
from torch._dynamo.source import ConstantSource
from torch._dynamo.utils import counters
from torch._inductor import config, ir
from torch._inductor.choices import InductorChoices
from torch._inductor.graph import GraphLowering
from torch._inductor.kernel import bmm, mm
from torch._inductor.kernel_inputs import MMKernelInputs
from torch._inductor.virtualized import V
from triton.backends.compiler import GPUTarget

import rooftile
from rooftile._hooks.templates import TemplatePruner

pytestmark = pytest.mark.filterwarnings("error::rooftile.RooftileWarning")

M, N, K = 1024, 4096, 2048


@pytest.fixture(autouse=True)
def disabled_afterwards():
    yield
    rooftile.inductor.disable()


@pytest.fixture
def lowering(monkeypatch):
    """As if a graph were being lowered for an H100 under max-autotune."""
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda device=None: H100)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(CudaInterface, "get_device_properties", lambda device=None: H100)
    monkeypatch.setattr(triton.runtime.driver, "_active", CompilingDriver(GPUTarget("cuda", 90, 32)))
    graph = GraphLowering(torch.fx.symbolic_trace(lambda: None))
    with V.set_graph_handler(graph), config.patch(max_autotune=True):
        yield graph


def buffer(*size, dtype=torch.bfloat16, transposed=False):
    size = list(map(sympy.sympify, size))
    strides = [1, size[0]] if transposed else ir.FlexibleLayout.contiguous_strides(size)
    layout = ir.FixedLayout(torch.device("cuda", 0), dtype, size, strides)
    made = ir.InputBuffer(name=f"arg{len(V.graph.graph_inputs)}", layout=layout)
    V.graph.graph_inputs[made.name] = V.graph.name_to_buffer[made.name] = made
    return ir.StorageBox(made)


def operation(name):
    """Its inputs and templates, as Inductor's lowering gives them, and the same problem in our words."""
    if name == "bmm":
        inputs = MMKernelInputs([buffer(8, M, K), buffer(8, K, N)])
        return inputs, [bmm.aten_bmm, bmm.bmm_template], {"batch": 8, "layout": "rr"}
    if name == "int_mm":
        nodes = [buffer(M, K, dtype=torch.int8), buffer(K, N, dtype=torch.int8, transposed=True)]
        return (
            MMKernelInputs(nodes, out_dtype=torch.int32),
            [mm.aten__int_mm, mm.mm_template],
            {"dtype": "int8"},
        )
    if name == "scaled_mm":
        fp8 = torch.float8_e4m3fn
        scales = [buffer(M, 1, dtype=torch.float32), buffer(1, N, dtype=torch.float32)]
        nodes = [buffer(M, K, dtype=fp8), buffer(K, N, dtype=fp8, transposed=True), *scales]
        inputs = MMKernelInputs(nodes, mat1_idx=0, mat2_idx=1, out_dtype=torch.bfloat16)
        return inputs, [mm.aten__fp8_mm, mm.mm_template], {"dtype": "fp8"}
    nodes = [buffer(M, K), buffer(K, N, transposed=True)]
    if name == "addmm":
        inputs = MMKernelInputs([buffer(M, N), *nodes], scalars={"alpha": 1, "beta": 1})
        return inputs, [mm.aten_addmm, mm.mm_template], {}
    return MMKernelInputs(nodes), [mm.aten_mm, mm.mm_template], {}


def offered(inputs, templates, name="mm"):
    generators = {each.uid: V.choices.get_ktc(inputs, each, name) for each in templates}
    choices = V.choices._finalize_template_configs(generators, inputs, templates, name)
    return [(choice.template.uid, choice.params.to_kwargs()) for choice in choices]


@pytest.mark.parametrize("name", ["mm", "addmm", "bmm", "int_mm", "scaled_mm"])
def test_it_keeps_aten_and_the_fastest_that_launch(lowering, name):
    inputs, templates, problem = operation(name)
    aten, *every = offered(inputs, templates, name)
    scores = rooftile.score([options for _, options in every], M, N, K, device="h100-sxm", **problem)
    order = sorted((score.predicted_us, at) for at, score in enumerate(scores) if score.fit == "fits")
    assert rooftile.inductor.enable(top=3)
    assert offered(inputs, templates, name) == [aten, *(every[at] for _, at in order[:3])]
    rooftile.inductor.disable()
    assert offered(inputs, templates, name) == [aten, *every]


def test_the_exhaustive_space_is_cut_before_any_source_is_written(lowering):
    inputs, templates, _ = operation("mm")
    rooftile.inductor.enable(top=2)
    with config.patch(max_autotune_gemm_search_space="EXHAUSTIVE"):
        callers = V.choices.get_template_configs(inputs, templates, "mm")
    assert [type(each).__name__ for each in callers] == ["ExternKernelCaller", *["TritonTemplateCaller"] * 2]


def test_each_template_has_its_own_places_and_others_are_left_alone(lowering, monkeypatch):
    inputs, templates, _ = operation("mm")
    templates += [mm.persistent_tma_mm_template, mm.blackwell_ws_persistent_device_tma_mm_template]
    monkeypatch.setattr("torch._inductor.utils.get_max_num_sms", lambda: 132)
    before = offered(inputs, templates)
    rooftile.inductor.enable(top=2)
    after = [template for template, _ in offered(inputs, templates)]
    unmodelled = [template for template, _ in before if "blackwell" in template]
    assert after == ["aten::mm", *["triton::mm"] * 2, *["triton::mm_persistent_tma"] * 2, *unmodelled]
    assert len(unmodelled) > 2


def test_the_template_for_block_scales_is_pruned(lowering, monkeypatch):
    monkeypatch.setattr("torch._inductor.utils.get_max_num_sms", lambda: 132)
    scales = [buffer(*size, dtype=torch.float32) for size in ((M, K // 128), (K // 128, N // 128))]
    inputs = MMKernelInputs(operation("scaled_mm")[0].nodes()[:2] + scales, {}, torch.bfloat16, 0, 1)
    rooftile.inductor.enable(top=2)
    assert len(offered(inputs, [mm.scaled_mm_device_tma_main_loop_scaling_template], "scaled_mm")) == 2


@pytest.mark.parametrize("dynamic", [False, True])
def test_a_proposal_drops_the_masks_only_where_k_surely_divides(lowering, dynamic):
    k = lowering.sizevars.shape_env.create_symbol(K, ConstantSource("k")) if dynamic else K + 32
    inputs = MMKernelInputs([buffer(64, k), buffer(k, N, transposed=True)])
    own = offered(inputs, [mm.mm_template])
    rooftile.inductor.enable(propose=True)
    proposed = [
        options for template, options in offered(inputs, [mm.mm_template]) if (template, options) not in own
    ]
    assert proposed
    assert all(each["EVEN_K"] == (not dynamic and k % each["BLOCK_K"] == 0) for each in proposed)
    assert len(V.choices.get_template_configs(inputs, [mm.mm_template], "mm")) == 5


def test_a_failure_keeps_every_choice_with_one_warning(lowering):
    inputs, templates, _ = operation("scaled_mm")
    every = offered(inputs, templates, "scaled_mm")
    rooftile.inductor.enable(device="a100-sxm-80")
    with pytest.warns(rooftile.RooftileWarning, match="scaled_mm.*no fp8 units"):
        assert offered(inputs, templates, "scaled_mm") == every
    assert offered(inputs, templates, "scaled_mm") == every


class Narrow(InductorChoices):
    def __init__(self, widest):
        self.widest = widest

    def _finalize_template_configs(self, *arguments):
        choices = super()._finalize_template_configs(*arguments)
        return [each for each in choices if each.params.to_kwargs().get("BLOCK_N", 0) <= self.widest]


def test_another_handler_keeps_working_whether_it_came_first_or_last(lowering):
    def widths():
        return [options["BLOCK_N"] for _, options in offered(operation("mm")[0], [mm.mm_template])]

    first = Narrow(64)
    with V.set_choices_handler(first):
        rooftile.inductor.enable(top=2)
        assert widths() == [64, 64]
        with V.set_choices_handler(Narrow(32)):
            assert widths() == [32, 32]
        assert pickle.loads(pickle.dumps(V.choices)).widest == 64
        rooftile.inductor.disable()
        assert V.choices is first


@pytest.mark.parametrize("change", ["renamed", "other parameters"])
def test_another_interface_is_left_as_it_is(monkeypatch, change):
    if change == "renamed":
        monkeypatch.delattr(InductorChoices, "_finalize_template_configs")
    else:
        monkeypatch.setattr(InductorChoices, "_finalize_template_configs", lambda self, choices: choices)
    before = V.choices, config.save_config_portable(ignore_private_configs=False)
    with pytest.warns(rooftile.RooftileWarning, match="another interface.*_finalize_template_configs"):
        assert not rooftile.inductor.enable()
    assert (V.choices, config.save_config_portable(ignore_private_configs=False)) == before
    assert not rooftile.inductor.is_enabled()


def test_it_survives_the_cache_and_an_earlier_compile_in_another_thread(monkeypatch, tmp_path):
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path))
    # Probing the CPU's vector units would take a C++ compiler, and a lone matmul needs none.
    monkeypatch.setattr("torch._inductor.cpu_vec_isa.valid_vec_isa_list", list)
    reached = []
    prune = TemplatePruner.prune
    monkeypatch.setattr(TemplatePruner, "prune", lambda *given: reached.append(given[-1]) or prune(*given))
    a, b = torch.randn(8, 16), torch.randn(16, 4)

    def compile_once():
        """Whether the graph came from the cache, and the operations that reached the hook."""
        torch._dynamo.reset()
        counters.clear()
        reached.clear()
        torch.testing.assert_close(torch.compile(lambda a, b: a @ b)(a, b), a @ b)
        return counters["inductor"]["fxgraph_cache_hit"] == 1, list(reached)

    with ThreadPoolExecutor(1) as worker:
        assert worker.submit(compile_once).result() == (False, [])
        rooftile.inductor.enable(top=3)
        assert worker.submit(compile_once).result() == (False, ["mm"])
    assert compile_once() == (True, [])
    rooftile.inductor.enable(top=4)
    assert compile_once() == (False, ["mm"])
    rooftile.inductor.disable()
    assert compile_once() == (True, [])
