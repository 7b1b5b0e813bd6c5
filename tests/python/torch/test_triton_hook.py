"""The hook inside real Triton: its interpreter, its compiler for real targets, and torch.compile."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import triton
import triton_kernels as kernels
from stand_ins import CompilingDriver, space
from torch._higher_order_ops.triton_kernel_wrap import kernel_side_table
from triton.backends.compiler import GPUTarget
from triton.tools.tensor_descriptor import TensorDescriptor

import rooftile
from rooftile._hooks import choose

pytestmark = pytest.mark.filterwarnings("error::rooftile.RooftileWarning")

M, N, K = 1024, 4096, 2048
SHORT = ("BM", "BN", "BK")


def operands(dtype=torch.float16):
    return torch.empty(M, K, dtype=dtype), torch.empty(N, K, dtype=dtype), torch.empty(M, N).half()


def tuned(kernel, configs, **options):
    return triton.autotune(configs, ["M"], prune_configs_by=rooftile.triton.prune(**options))(kernel)


def kept_by(autotuner, *arguments):
    """Without compiling them."""
    autotuner.nargs = dict(zip(autotuner.arg_names, arguments, strict=False))
    return autotuner.prune_configs({})


@pytest.fixture
def target(monkeypatch, tmp_path):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    rooftile.detect._identify.cache_clear()
    return lambda *of: monkeypatch.setattr(triton.runtime.driver, "_active", CompilingDriver(GPUTarget(*of)))


@pytest.fixture
def scored(monkeypatch):
    """Each call of `score` that the hook makes: its options, and its answer."""
    calls = []

    def score(*arguments, **options):
        calls.append((options, rooftile.score(*arguments, **options)))
        return calls[-1][1]

    monkeypatch.setattr(choose, "score", score)
    return calls


def test_a_launch_times_the_short_list_for_each_key_and_is_right():
    script = Path(__file__).with_name("interpreted_launch.py")
    path = os.pathsep.join([os.environ["PYTHONPATH"], str(script.parent.parent)])
    environment = {**os.environ, "TRITON_INTERPRET": "1", "PYTHONPATH": path}
    subprocess.run([sys.executable, script], env=environment, check=True)


@pytest.mark.parametrize(
    ("of", "dtype", "limit"),
    [
        (("cuda", 89, 32), torch.float16, 101376),
        (("cuda", 90, 32), torch.float8_e4m3fn, 232448),
        (("hip", "gfx942", 64), torch.bfloat16, 65536),
    ],
)
def test_what_warmup_compiles_has_the_predicted_size(target, scored, of, dtype, limit):
    target(*of)
    a, b, c = operands(dtype)
    configs = space(make=triton.Config, SCALE=2)
    kernel = tuned(kernels.matmul, configs, top=2)
    arguments = (a, b.T, c, M, N, K, K, 1, 1, K)
    with pytest.warns(rooftile.RooftileWarning, match="Only the GPU's architecture"):
        compiled = kernel.warmup(*arguments, grid=(1,))
    predicted = [scored[0][1][configs.index(each)].shared_bytes for each in kept_by(kernel, *arguments)]
    assert [each.metadata.shared for each in compiled] == predicted
    assert len(predicted) == 2 and max(predicted) <= limit


def test_the_source_shows_a_persistent_tma_kernel(target, scored):
    target("cuda", 90, 32)
    # The first would launch as a plain kernel.
    configs = [triton.Config({"BM": 128, "BN": 256, "BK": 64}, 8, stages) for stages in (4, 3)]
    kernel = tuned(kernels.persistent_tma, configs, device="h100-sxm")
    (compiled,) = kernel.warmup(*operands(), M, N, K, grid=(1,))
    assert compiled.metadata.shared == scored[0][1][1].shared_bytes


def test_the_blocks_of_a_cluster_share_the_tile(target, scored):
    target("cuda", 90, 32)
    a, b, c = operands()
    configs = [triton.Config({"BLOCK_M": 256, "BLOCK_N": 128, "BLOCK_K": 128}, 8, 3, ctas) for ctas in (1, 2)]
    kernel = tuned(kernels.matmul, configs, device="h100-sxm")
    (compiled,) = kernel.warmup(a, b.T, c, M, N, K, K, 1, 1, K, grid=(1,))
    assert compiled.metadata.shared == scored[0][1][1].shared_bytes


def test_it_reads_what_triton_takes_for_a_tensor(scored):
    kernel = tuned(kernels.interpretable, space(SHORT, triton.Config), device="h100-sxm")
    reinterpreted = [triton.reinterpret(each, triton.language.float8e5) for each in operands(torch.int8)[:2]]
    described = [TensorDescriptor.from_tensor(each, [1, 1]) for each in operands()]
    kept_by(kernel, torch.bfloat16, torch.bfloat16, torch.float32, M, N, triton.language.constexpr(K))
    kept_by(kernel, *reinterpreted, torch.float16, M, N, K)
    kept_by(kernel, *described, M, N, K)
    kept_by(kernel, *operands(torch.float32), M, N, K)
    assert [(options["dtype"], options["form"]) for options, _ in scored] == [
        ("bf16", "plain"), ("fp8", "plain"), ("fp16", "tma"), ("fp32", "plain"),
    ]  # fmt: skip


def test_the_source_shows_which_tensor_is_the_output(scored):
    kernel = tuned(kernels.output_first, space(SHORT, triton.Config), device="h100-sxm")
    types = (torch.float32, torch.float16, torch.int8, torch.int32)
    kept_by(kernel, *(torch.empty(K, K, dtype=dtype) for dtype in types), K, K, K)
    assert [scored[0][0][key] for key in ("dtype", "b_dtype", "out_dtype")] == ["fp16", "int8", "fp32"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gated", "2 pairs"), ("distances", "not call tl.dot"), ("weight_gradient", "along K")],
)
def test_a_kernel_with_a_gemms_arguments_need_not_be_one(name, cause):
    configs = space(SHORT, triton.Config)
    kernel = tuned(getattr(kernels, name), configs, device="h100-sxm")
    with pytest.warns(rooftile.RooftileWarning, match=f"every config of {name}.*{cause}"):
        assert kept_by(kernel, *operands(), M, N, K) == configs
    assert kept_by(kernel, *operands(), M, N, K) == configs
    declared = tuned(getattr(kernels, name), configs, device="h100-sxm", m="M", n="N", k="K")
    assert len(kept_by(declared, *operands(), M, N, K)) == 5


@pytest.fixture
def traced_configs(monkeypatch):
    """The configs that each kernel is left with, once Dynamo has traced a function into one graph."""
    for name in ("has_triton", "has_triton_tensor_descriptor_host_tma"):
        monkeypatch.setattr(f"torch.utils._triton.{name}", lambda: True)

    def trace(function, *arguments, dynamic=False):
        places = []

        def backend(graph, inputs):
            places.extend(
                node.kwargs["kernel_idx"] for node in graph.graph.nodes if "kernel_idx" in node.kwargs
            )
            return lambda *inputs: ()

        torch._dynamo.reset()
        torch.compile(function, backend=backend, fullgraph=True, dynamic=dynamic)(*arguments)
        return [kernel_side_table.get_kernel(place).configs for place in places]

    return trace


@pytest.mark.parametrize("dynamic", [False, True])
def test_torch_compile_prunes_each_launch(traced_configs, dynamic):
    kernel = tuned(kernels.interpretable, space(SHORT, triton.Config), device="h100-sxm")
    launches = [operands(), (torch.empty(64, 512).half(), torch.empty(256, 512).half(), torch.empty(64, 256))]

    def both(launches):
        for x, w, y in launches:
            kernel[lambda tile: (1,)](x, w, y, *y.shape, K=x.shape[1])

    traced = traced_configs(both, launches, dynamic=dynamic)
    assert traced == [kept_by(kernel, x, w, y, *y.shape, x.shape[1]) for x, w, y in launches]
    assert traced[0] != traced[1]


def test_torch_compile_hides_descriptors_so_their_kernel_is_kept_whole(traced_configs):
    configs = space(SHORT, triton.Config)[:8]
    kernel = tuned(kernels.interpretable, configs, device="h100-sxm")

    def launch(x, w, y):
        describe = TensorDescriptor.from_tensor
        kernel[(1,)](describe(x, [64, 64]), describe(w, [64, 64]), y, M, N, K)

    with pytest.warns(rooftile.RooftileWarning, match="tensor descriptors"):
        assert traced_configs(launch, *operands()) == [configs]
