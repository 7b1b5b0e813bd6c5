"""Triton's hook, called as the autotuner calls it, with stand-ins for its configs and tensors."""

import sys
from types import SimpleNamespace

import pytest
from stand_ins import H100, L40S, Config, Tensor, cuda_with, descriptor, space

import rooftile
from rooftile._hooks import choose
from rooftile.triton import prune

pytestmark = pytest.mark.filterwarnings("error")

M, N, K = 1024, 4096, 2048
SIZES = {"M": M, "N": N, "K": K}


def linear(dtype="float16", gpu=None):
    a, b = Tensor(M, K, dtype=dtype, gpu=gpu), Tensor(N, K, dtype=dtype, gpu=gpu).t()
    return {"a_ptr": a, "b_ptr": b, "c_ptr": Tensor(M, N, gpu=gpu), **SIZES}


def pruned(configs, arguments=None, top=5, device="h100-sxm", **options):
    return prune(top, device=device, **options)["early_config_prune"](configs, arguments or linear())


def sides(config):
    return tuple(config.kwargs.values())[:3]


@pytest.fixture
def asked(monkeypatch):
    """What the hook last asked `score`."""
    question = {}

    def score(blocks, m, n, k, **options):
        question.update(options, shape=(m, n, k), blocks=blocks)
        return rooftile.score(blocks, m, n, k, **options)

    monkeypatch.setattr(choose, "score", score)
    return question


@pytest.mark.parametrize("device", ["h100-sxm", "l40s", "mi300x"])
def test_it_keeps_the_fastest_that_launch_in_order(device):
    configs = space(GROUP_M=8)
    scores = rooftile.score(configs, M, N, K, device=device, dtype="fp16")
    assert any(score.fit == "fails" for score in scores)
    order = sorted((score.predicted_us, at) for at, score in enumerate(scores) if score.fit == "fits")
    assert pruned(configs, device=device) == [configs[at] for _, at in order[:5]]
    assert pruned(configs, device=device, top=1000) == [configs[at] for _, at in order]


@pytest.mark.parametrize(
    "names",
    [
        "BLOCK_SIZE_M BLOCK_SIZE_N BLOCK_SIZE_K GROUP_SIZE_M SPLIT_K",
        "BM BN BK GM SK",
        "TILE_M TILE_N TILE_K GROUP_M NUM_KSPLIT",
        "block_m block_n block_k group_m split_k",
    ],
)
def test_the_usual_names_of_a_tile(asked, names):
    config = Config(dict(zip(names.split(), (128, 64, 32, 4, 2), strict=True)), num_warps=8, num_stages=2)
    assert pruned([config]) == [config]
    assert asked["blocks"] == [
        {"block_m": 128, "block_n": 64, "block_k": 32, "group_m": 4, "split_k": 2, "warps": 8, "stages": 2}
    ]


def test_keywords_of_the_launch_count_as_its_other_arguments_do(asked):
    hook = prune(device="h100-sxm")["early_config_prune"]
    configs = [Config({"BM": 64, "BN": 64})]
    hook(configs, {"bk": 1}, **linear(), BLOCK_K=128, configs=3, grid=(1,), warmup=False)
    assert (asked["shape"], asked["blocks"][0]["block_k"]) == ((M, N, K), 128)


FP8 = "float8_e4m3fn"
FUSED_MOE = {
    "a_ptr": Tensor(M // 2, K, dtype=FP8),
    "b_ptr": Tensor(8, N, K, dtype=FP8),
    "c_ptr": Tensor(M // 2, 2, N),
    "b_scale_ptr": Tensor(8, N, dtype="float32"),
    "topk_weights_ptr": Tensor(M // 2, 2),
    "sorted_token_ids_ptr": Tensor(2 * M, dtype="int32"),
    "N": N,
    "K": K,
}
LAUNCHES = {
    "linear": (linear(), {"layout": "rc", "dtype": "fp16", "out_dtype": "fp16", "batch": 1, "form": "plain"}),
    "fp8": (linear(FP8), {"dtype": "fp8", "b_dtype": "fp8", "out_dtype": "fp16"}),
    "int8": (
        linear("int8") | {"c_ptr": Tensor(M, N, dtype="int32")},
        {"dtype": "int8", "out_dtype": "int32"},
    ),
    "tf32": (linear("float32"), {"dtype": "tf32"}),
    "ieee": (linear("float32") | {"ALLOW_TF32": False}, {"dtype": "fp32"}),
    "mixed": (linear() | {"b_ptr": Tensor(K, N, dtype="int8")}, {"b_dtype": "int8", "layout": "rr"}),
    "shapes alone": ({"p": Tensor(K, M).t(), "q": Tensor(K, N), "r": Tensor(M, N)}, {"layout": "cr"}),
    "output first": (
        {"Y": Tensor(M, N, dtype="float32"), "X": Tensor(4, M // 4, K), "W": Tensor(N, K), "b": Tensor(N)},
        {"layout": "rc", "batch": 1, "out_dtype": "fp32"},
    ),
    "output first, without usual names": (
        {"r": Tensor(M, N), "p": Tensor(M, K, dtype=FP8), "q": Tensor(N, K, dtype=FP8).t(), **SIZES},
        {"dtype": "fp8", "b_dtype": "fp8", "out_dtype": "fp16", "layout": "rc"},
    ),
    "output first, by shapes alone": (
        {"z_ptr": Tensor(M, N), "x_ptr": Tensor(M, K), "y_ptr": Tensor(K, N, dtype="int8")},
        {"dtype": "fp16", "b_dtype": "int8", "layout": "rr"},
    ),
    "Inductor's names": (
        {"out_ptr0": Tensor(M, N), "arg_B": Tensor(K, N, dtype="int8"), "arg_A": Tensor(M, K)},
        {"dtype": "fp16", "b_dtype": "int8"},
    ),
    "weights on the left": (
        {"w": Tensor(M, K, dtype="bfloat16"), "x": Tensor(K, N, dtype=FP8), "y": Tensor(M, N), **SIZES},
        {"dtype": "bf16", "b_dtype": "fp8", "layout": "rr"},
    ),
    "blocks are no locks": (
        {"x": Tensor(M, K), "w_blocks": Tensor(K, N, dtype="int8"), "y": Tensor(M, N)},
        {"b_dtype": "int8"},
    ),
    "fused MoE": (FUSED_MOE, {"groups": 8, "batch": 1, "dtype": "fp8", "layout": "rc", "scales": None}),
    "fused MoE with block scales": (
        FUSED_MOE | {"b_scale_ptr": Tensor(8, N // 128, K // 128, dtype="float32")},
        {"groups": 8, "scales": "block"},
    ),
    "groups by shapes alone": (
        {"x": Tensor(M, K), "w": Tensor(8, K, N), "offs": Tensor(8, dtype="int32"), "y": Tensor(M, N)},
        {"groups": 8, "batch": 1, "layout": "rr"},
    ),
    "stacked groups": (
        {
            "a_ptr": Tensor(M, K),
            "b_ptr": Tensor(8 * N, K),
            "c_ptr": Tensor(M, N),
            "m_sizes": Tensor(8),
            "G": 8,
        },
        {"groups": 8, "layout": "rc"},
    ),
    "batch": ({"A": Tensor(8, M, K), "B": Tensor(8, K, N), "C": Tensor(8, M, N), **SIZES}, {"batch": 8}),
    "shared B": ({"A": Tensor(8, M, K), "B": Tensor(K, N), "C": Tensor(8, M, N), **SIZES}, {"batch": 8}),
    "flat": (
        {"a": Tensor(3 * M * K), "b": Tensor(3 * K * N), "m": M, "n": N, "k": K, "batch_size": 3}
        | {"stride_am": 1, "stride_ak": M, "stride_bk": N, "stride_bn": 1},
        {"layout": "cr", "batch": 3},
    ),
    "larger buffers": (linear() | {"a_ptr": Tensor(2 * M, K)}, {"layout": "rc"}),
    "persistent": (linear() | {"NUM_SMS": 132}, {"form": "persistent"}),
    "descriptors": (
        {"a_desc": descriptor(M, K), "b_desc": descriptor(N, K), "c_desc": descriptor(M, N), "NUM_SMS": 132},
        {"form": "persistent_tma", "layout": "rc"},
    ),
    "row scales": (linear(FP8) | {"scale_a": Tensor(M, 1), "scale_b": Tensor(1, N)}, {"scales": None}),
    "block scales": (
        linear(FP8) | {"As": Tensor(M, K // 128), "Bs": Tensor(N // 128, K // 128, dtype="float32")},
        {"scales": "block"},
    ),
    "e8m0 block scales": (
        linear(FP8) | {"Bs": Tensor(N // 128, K // 128, dtype="float8_e8m0fnu")},
        {"scales": "block"},
    ),
    "gptq": (
        {"x": Tensor(M, K), "qweight": Tensor(K // 8, N, dtype="int32"), "scales": Tensor(K // 64, N)}
        | {"qzeros": Tensor(K // 64, N // 8, dtype="int32"), "out": Tensor(M, N)},
        {"b_dtype": "int4", "scales": "group", "group_size": 64, "zero_points": True},
    ),
    "mxfp4 weights": (
        linear("bfloat16")
        | {"b_ptr": Tensor(N, K // 2, dtype="uint8"), "b_scale": Tensor(N, K // 32, dtype="uint8")},
        {"b_dtype": "fp4", "scales": "mx", "layout": "rc"},
    ),
}


@pytest.mark.parametrize("name", LAUNCHES)
def test_it_finds_the_problem(asked, name):
    arguments, expected = LAUNCHES[name]
    assert len(pruned(space(), arguments)) == 5
    assert asked["shape"] == (M, N, K)
    assert {key: asked.get(key) for key in expected} == expected


def test_block_scales_as_many_as_the_columns_are_not_taken_for_theirs(asked):
    pruned(
        space(), {"A": Tensor(M, 16384, dtype=FP8), "B": Tensor(N, 16384, dtype=FP8), "Bs": Tensor(32, 128)}
    )
    assert asked["scales"] == "block"


def test_a_wider_first_tensor_is_the_output_of_a_square_problem(asked):
    pruned(space(), {"r": Tensor(K, K), "p": Tensor(K, K, dtype=FP8), "q": Tensor(K, K, dtype=FP8)})
    assert [asked[key] for key in ("dtype", "b_dtype", "out_dtype")] == ["fp8", "fp8", "fp16"]


def test_groups_behind_pointers_are_named(asked):
    pointers = {f"group_{name}_ptrs": Tensor(4, dtype="int64") for name in "abc"} | {"group_size": 4}
    assert len(pruned(space(), pointers, m=M, n=N, k=K, groups="group_size", dtype="fp16")) == 5
    assert (asked["shape"], asked["groups"]) == ((M, N, K), 4)


def test_proposals_keep_the_height_that_sorted_rows_were_padded_to():
    seed = Config({"BM": 32, "BN": 32, "BK": 32})
    kept = pruned([seed, seed], FUSED_MOE, propose=True)
    assert len(kept) == 5 and {sides(each)[0] for each in kept} == {32}


@pytest.mark.parametrize("change", [{"BM": 0}, {"BN": 16384}, {"BK": 2**40}, {"SK": 4096}])
def test_a_config_out_of_range_is_dropped_alone(change):
    configs = space(("BM", "BN", "BK"))
    odd = [Config(configs[0].kwargs | change), Config(configs[0].kwargs, num_stages=5000)]
    assert pruned([*odd, *configs]) == pruned(configs)


def test_a_loops_own_stages_count():
    deep, shallow = (Config({"BM": 128, "BN": 256, "BK": 64, "NUM_STAGES": stages}, 8) for stages in (8, 3))
    assert pruned([deep, shallow]) == [shallow]
    assert all(each.kwargs["NUM_STAGES"] == each.num_stages for each in pruned([shallow], propose=True))


def test_any_large_group_m_means_all_rows():
    assert len(pruned(space(GROUP_M=2**31 - 1))) == 5


def test_the_user_names_what_is_unusual(asked):
    arguments = {
        "res": Tensor(1),
        "u": Tensor(1, dtype="bfloat16"),
        "v": Tensor(1),
        "rows": M,
        "dims": (N, K),
    }
    names = {"m": "rows", "n": lambda args: args["dims"][0], "k": K, "a": "u", "b": "v", "c": "res"}
    tile = {"block_m": "TALL", "block_n": "WIDE", "block_k": "DEEP"}
    assert len(pruned(space(tile.values()), arguments, **names, **tile, b_dtype="awq", layout="rr")) == 5
    assert [asked[key] for key in ("shape", "dtype", "b_dtype", "layout")] == [(M, N, K), "bf16", "awq", "rr"]


def test_the_gpu_is_that_of_the_tensors_and_the_release_that_of_triton(asked, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda_with(H100, L40S)))
    monkeypatch.setitem(sys.modules, "triton", SimpleNamespace(__version__="3.4.0+git1a2b"))
    pruned(space(), linear(gpu=1), device=None)
    assert (asked["device"].id, asked["triton_release"]) == ("l40s", "3.4")


def test_a_kernel_counts_once_at_its_best_tile_order():
    kept = pruned([config for group in (1, 4, 8, 16, 32) for config in space(GROUP_M=group)])
    assert len({(sides(config), config.num_warps, config.num_stages) for config in kept}) == 5


def test_variants_in_an_unknown_option_share_the_places():
    plain = [sides(config) for config in pruned(space())]
    pairs = space(FAST=False) + space(FAST=True)
    kept = pruned(pairs)
    assert [sides(config) for config in kept] == [plain[0], *plain[:4]]
    assert [config.kwargs["FAST"] for config in kept] == [False, True, False, True, False]
    assert len(pruned(pairs, all_variants=True)) == 10

    many = [
        config for waves in range(5) for pack in (1, 2) for config in space(waves_per_eu=waves, kpack=pack)
    ]
    kept = pruned(many, device="mi300x")
    assert {config.kwargs["waves_per_eu"] for config in kept} == set(range(5))
    assert {config.kwargs["kpack"] for config in kept} == {1, 2}


def test_amds_instruction_and_clusters_reach_the_model(asked):
    pruned(space(matrix_instr_nonkdim=16), device="mi300x")
    assert asked["blocks"][0]["instruction"] == 16

    shared, alone = (Config({"BM": 256, "BN": 256, "BK": 64}, 8, 4, num_ctas=ctas) for ctas in (2, 1))
    assert pruned([alone, shared]) == [shared]
    small = [Config({"BM": 64, "BN": 64, "BK": 32}, num_ctas=ctas) for ctas in (2, 1)]
    assert pruned(small, device="a100-sxm-80") == small[1:]


def test_one_config_that_surely_launches_is_among_those_in_doubt():
    doubtful, sure = Config({"BM": 128, "BN": 256, "BK": 64}, 8, 4), Config({"BM": 16, "BN": 16, "BK": 32})
    assert pruned([doubtful, sure], top=1) == [doubtful]
    assert pruned([doubtful, sure], top=1, triton_release="3.9") == [sure]


QKV = {name: Tensor(2, 8, 512, 64) for name in ("Q", "K", "V", "Out")}
IMAGES = {"x": Tensor(8, 64, 32, 32), "w": Tensor(128, 64, 3, 3), "y": Tensor(8, 128, 30, 30)}
UNKNOWN = {
    "attention": ([Config({"BLOCK_M": size, "BLOCK_N": 64}) for size in (64, 128)], QKV, {}, "no BLOCK_K"),
    "attention with a k": (space(), QKV, {}, "suggest attention"),
    "norm": ([Config({"BLOCK_SIZE": 1024})], {"X": Tensor(M, N), "M": M, "N": N}, {}, "no BLOCK_M"),
    "convolution": (space(), IMAGES | {"M": 7200, "N": 128, "K": 576}, {}, "not those of a 7200x128x576"),
    "flat convolution": (space(), {"x": Tensor(9), "pad_h": 1, **SIZES}, {}, "pad_h suggests a convolution"),
    "experts": (space(), linear() | {"expert_ids_ptr": Tensor(8)}, {}, "a grouped GEMM"),
    "no sizes": (space(), {"a": Tensor(9), "b": Tensor(9)}, {}, "no M by any usual name"),
    "a wrong name": (space(), linear(), {"m": "rows"}, 'no argument "rows"'),
    "a failing function": (space(), linear(), {"m": lambda args: 1 // 0}, "ZeroDivisionError"),
    "a size out of range": (space(), linear() | {"M": 2**40}, {}, "m is"),
    "an odd type": (space(), linear("complex64"), {}, "complex64"),
    "nothing launches": ([Config({"BM": 256, "BN": 256, "BK": 256})], linear(), {}, "None of its configs"),
    "no GPU": (space(), linear(), {"device": None}, "No GPU was found"),
}


@pytest.mark.parametrize("name", UNKNOWN)
def test_what_it_cannot_weigh_is_kept_whole_with_one_warning(name):
    configs, arguments, options, cause = UNKNOWN[name]
    hook = prune(**{"top": 1, "device": "h100-sxm", **options})["early_config_prune"]
    with pytest.warns(rooftile.RooftileWarning, match=cause):
        assert hook(configs, arguments) == configs
    assert hook(configs, arguments) == configs


@pytest.mark.parametrize(
    "options",
    [{"top": 0}, {"top": 0.5}, {"device": "h101"}, {"blok_m": "BM"}, {"dtype": "fp17"}, {"layout": "xy"}],
)
def test_a_bad_option_is_refused_at_once(options):
    with pytest.raises(rooftile.RooftileError, match=next(iter(options))):
        prune(**options)


def test_the_users_own_hook_has_the_last_word():
    def narrow(configs, named_args, **kwargs):
        return [config for config in configs if config.kwargs["BLOCK_N"] <= named_args["M"] // 16]

    for propose in (False, True):
        kept = pruned(space(), early_config_prune=narrow, propose=propose)
        assert [config.kwargs["BLOCK_N"] for config in kept] == [64] * 5
    with pytest.raises(rooftile.RooftileError, match="left none"):
        pruned(space(), early_config_prune=lambda configs, named_args: [])


def test_proposals_are_written_as_the_users_configs_are():
    seed = Config({"BM": 32, "BN": 32, "BK": 32, "GM": 8, "ACT": "relu"}, pre_hook=print)
    kept = pruned([seed, seed], propose=True)
    best = rooftile.rank(M, N, K, device="h100-sxm", dtype="fp16", top=5)
    assert [(*sides(each), each.num_stages) for each in kept] == [
        (each.block_m, each.block_n, each.block_k, each.stages) for each in best
    ]
    assert all(each.kwargs.keys() == seed.kwargs.keys() and each.pre_hook is print for each in kept)
    assert (sides(seed), seed.num_stages) == ((32, 32, 32), 3)


def test_block_scales_of_a_narrow_matrix_are_found(asked):
    narrow = {"A": Tensor(M, K, dtype=FP8), "B": Tensor(128, K, dtype=FP8)}
    for shape, scales in {(1, K // 128): "block", (1, 128): None, (1, 1): None}.items():
        asked.clear()
        pruned(space(), narrow | {"Bs": Tensor(*shape, dtype="float32")})
        assert asked.get("scales") == scales


def test_an_empty_batch_is_pruned_too():
    assert len(pruned(space(), {"a": Tensor(0, K), "b": Tensor(K, N), "c": Tensor(0, N), "M": 0})) == 5


def test_a_kernel_that_is_in_no_file_is_pruned():
    names = {}
    exec("def kernel(a_ptr, b_ptr, c_ptr, M, N, K): pass", names)

    def prune_configs(self):
        return pruned(space())

    assert len(prune_configs(SimpleNamespace(base_fn=names["kernel"]))) == 5


@pytest.mark.parametrize("scales", [(N // 64, K // 64), (N, K // 64)], ids=["block", "group"])
def test_no_proposal_steps_across_two_groups_of_scales(scales):
    seed = Config({"BM": 32, "BN": 32, "BK": 64})
    kept = pruned([seed], linear(FP8) | {"Bs": Tensor(*scales, dtype="float32")}, propose=True)
    assert len(kept) == 5 and max(sides(each)[2] for each in kept) == 64


def test_proposals_keep_what_the_kernel_may_count_on():
    def proposed(seeds, arguments=None):
        kept = [each for each in pruned(seeds, arguments, propose=True) if each not in seeds]
        assert kept
        return kept

    seed = Config({"BM": 32, "BN": 32, "BK": 32, "EVEN_K": True}, num_stages=1)
    ragged = {"a": Tensor(4128, 4128), "b": Tensor(4128, 4096)}
    assert all(4128 % sides(each)[0] == 0 == 4128 % sides(each)[2] for each in proposed([seed], ragged))
    masked = [seed, Config({"BM": 16, "BN": 16, "BK": 64, "EVEN_K": False})]
    assert all(each.kwargs["EVEN_K"] == (4128 % sides(each)[2] == 0) for each in proposed(masked, ragged))

    assert {sides(each)[:2] for each in proposed([seed], linear() | {"grid": (4096,)})} == {(32, 32)}
    described = {"a": descriptor(M, K), "b": descriptor(N, K)}
    assert {sides(each) for each in proposed([seed], described)} == {(32, 32, 32)}
    derived = [Config({"BM": 64, "BN": n, "BK": 32, "HALF_N": n // 2}, num_stages=1) for n in (32, 64)]
    assert all(each.kwargs["HALF_N"] == sides(each)[1] // 2 for each in proposed(derived))
    too_large = Config({"BM": 1024, "BN": 1024, "BK": 256})
    assert pruned([seed, too_large], described, propose=True) == [seed]

    whole = Config({"BM": 16, "BN": 16, "BK": 32, "SPLIT_K": 1})
    split = Config(whole.kwargs | {"SPLIT_K": 64}, pre_hook=print)
    deep = {"a": Tensor(16, 65536), "b": Tensor(65536, 64)}
    assert {each.kwargs["SPLIT_K"] for each in proposed([whole], deep)} == {1}
    assert {(each.kwargs["SPLIT_K"] > 1, each.pre_hook) for each in proposed([whole, split], deep)} == {
        (True, print)
    }
