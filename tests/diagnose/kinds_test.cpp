// What a kernel's name tells: its own name, its kind and whose it is.
#include <catch2/catch_test_macros.hpp>
#include <initializer_list>
#include <string>
#include <string_view>

#include "core/diagnose/demangle.hpp"
#include "core/diagnose/kernel_kind.hpp"
#include "core/diagnose/kernel_name.hpp"

namespace rooftile::test {
namespace {

void check_kind(KernelKind kind, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    CAPTURE(name);
    CHECK(name_of(classify_kernel(name).kind()) == name_of(kind));
  }
}

TEST_CASE("A mangled name is read, with types that demanglers lack and when it is cut off") {
  CHECK(demangled_name("_Z6vecAddPfS_i") == "vecAdd");
  CHECK(demangled_name("_ZN2ns12_GLOBAL__N_15scaleIDF16bLi256ELin2ELb1EEEvPT_") ==
        "ns::scale<bf16, 256, -2, true>");
  CHECK(demangled_name("_ZN2nsL4fillIN3c104HalfELNS_4ModeE2EEEvv") == "ns::fill<c10::Half, 2>");
  CHECK(demangled_name("_ZN2ns3actIfTnPFT_RKS1_EXadL_Z4siluEEEEvv") == "ns::act<float, …>");
  CHECK(demangled_name("_ZN2ns5scaleIfLi25") == "ns::scale<float, 25, …>");
  CHECK(demangled_name("_Zoom") == "_Zoom");
  CHECK(demangled_name("_fwd_kernel") == "_fwd_kernel");
}

TEST_CASE("A hostile mangled name stays short") {
  std::string doubling = "_Z1fI1AIiiE";
  for (char level = '0'; level <= 'Z'; ++level) doubling += std::string("S_IS") + level + "_S" + level + "_E";
  for (const std::string& name :
       {doubling, "_Z1f" + std::string(1'000'000, 'I'), "_Z" + std::string(1'000'000, 'N') + "1f",
        std::string("_Z99999999999999999999999f")}) {
    CHECK(demangled_name(name).size() < 10'000);
    CHECK(short_kernel_name(name) == "f");
  }
}

TEST_CASE("A name is shortened to the kernel's own, past return types and launchers") {
  for (const char* name :
       {"std::enable_if<(((8)>(0)))&&vllm::_typeConvert<c10::Half>::exists, void>::type "
        "vllm::fused_add_rms_norm_kernel<c10::Half, 8>(c10::Half*)",
        "std::enable_if<T2>(int)0&&vllm::_typeConvert<T1>::exists, void>::type "
        "vllm::fused_add_rms_norm_kernel<c10::Half, (int)8>(T1 *)",
        "std::enable_if_t<((8)>(0)), void> fused_add_rms_norm_kernel<8>(float*)",
        "_ZN4vllm25fused_add_rms_norm_kernelIN3c104HalfELi8EEENSt9enable_ifIXgtT0_Li0EEvE4typeEPT_",
        "fused_add_rms_norm_kernel.kd"})
    CHECK(short_kernel_name(name) == "fused_add_rms_norm_kernel");
  CHECK(short_kernel_name("_ZN7ck_tile6kentryILi1ENS_12Rmsnorm2dFwdINS_4PipeIfEEEEJEEEvDpT1_") ==
        "Rmsnorm2dFwd");
  CHECK(short_kernel_name(
            "void cutlass::device_kernel<flash::enable_sm90_or_later<flash::FlashAttnFwdSm90<M>>>(P)") ==
        "FlashAttnFwdSm90");
  CHECK(short_kernel_name(
            "_ZN2at6native18elementwise_kernelILi4EZZNS0_15neg_kernel_cudaERNS_4IterEENKUlvE_clEv") ==
        "elementwise_kernel<neg_kernel_cuda>");
  CHECK(canonical_kernel_name("_ZN2ns5scaleILi4ELb1EEEvPf") ==
        canonical_kernel_name("void ns::scale<4, true>(float*)"));
}

TEST_CASE("Attention and GEMMs are told from the kernels that serve them") {
  using enum KernelJob;
  constexpr std::string_view kCkPrefill =
      "_ZN7ck_tile6kentryINS_11kernel_attrILb1EEELi2ENS_"
      "38FmhaBatchPrefillWithPagedKVCacheKernelIfEEJEEEvDpT2_";
  CHECK(short_kernel_name(kCkPrefill) == "FmhaBatchPrefillWithPagedKVCacheKernel");
  const auto check_job = [](KernelJob job, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      CAPTURE(name);
      CHECK(classify_kernel(name).job == job);
    }
  };
  check_job(attention, {kCkPrefill, "void flashinfer::BatchPrefillWithPagedKVCacheKernel<T>(P)",
                        "void flashinfer::BatchPrefillWithRaggedKVCacheKernel<T>(P)",
                        "void flashinfer::BatchDecodeWithPagedKVCacheKernel<T>(P)",
                        "void flashinfer::SingleDecodeWithKVCacheKernel<T>(P)"});
  check_job(kv_cache, {"void flashinfer::AppendPagedKVCacheKernel<T>(P)", "void store_kvcache<2048l>(P)",
                       "void ck_tile::kentry<256, 2, ck_tile::FmhaFwdAppendKVKernel<P>>(A)"});
  check_job(attention_helper, {"void ck_tile::kentry<256, 2, ck_tile::FmhaFwdSplitKVCombineKernel<P>>(A)"});
  check_job(gemm, {"_gemm_a16_w16_kernel", "Cijk_Ailk_Bljk_BBS_MT64x32x256_MI16x16x1"});
  check_job(copy, {"void at::native::elementwise_kernel<128, 4, direct_copy_kernel_cuda>(int)"});
  check_job(activation, {"triton_poi_fused_mul_silu_1"});
  check_job(sampling, {"void at::native::reduce_kernel<512, ReduceOp<float, ArgMaxOps<float>>>(R)"});
  check_job(gemm_helper, {"_gemm_a16w16_reduce_kernel", "Cijk_SB_BiasS_HAS_ScaleAlphaVec"});
}

TEST_CASE("Each library's kernels have their kind") {
  using enum KernelKind;
  check_kind(gemm, {"nvjet_tst_128x256_64x4_2x1_v_bz_coopA_TNT", "Cijk_Alik_Bljk_BBS_MT64x32x256_MI16x16x1",
                    "Cijk_SS_PostGSU4", "void cublasLt::splitKreduce_kernel<32, 16>(P)",
                    "void marlin::Marlin<half, 4>(int)",
                    "void deep_gemm::sm90_fp8_gemm_1d2d_impl<128u, (deep_gemm::GemmType)0>(float*)",
                    "_w8a8_block_fp8_matmul", "void wvSplitK_hf_sml_<half, 64>(int)",
                    "triton_tem_fused_addmm_gelu_3",
                    "cutlass_80_tensorop_bf16_s16816gemm_relu_bf16_64x64_64x6_tn_align8"});
  check_kind(
      moe,
      {"fused_moe_kernel", "_matmul_ogs_NNT_bf16xbf16xmxfp4_16x128x256x1_swiglu", "_topk_forward",
       "void marlin_moe_wna16::Marlin<half, 4>(int)", "void vllm::moe::topkGatingSoftmax<4, 8>(float*)",
       "void deep_gemm::sm90_fp8_gemm_1d2d_impl<128u, (deep_gemm::GemmType)2>(float*)",
       "void cutlass::device_kernel<GemmUniversal<GroupProblemShape<tuple<int>>>>(P)",
       "void tensorrt_llm::kernels::finalizeMoeRoutingKernel<half>(P)", "aiter::fmoe_bf16_pertokenFp8_g1u1",
       "void ck::kernel_moe_gemm<GridwiseMoeGemm<half>>(Argument)"});
  check_kind(attention,
             {"void flash::flash_fwd_splitkv_kernel<Traits<128>>(P)", "kernel_unified_attention_3d",
              "reduce_segments", "void flashinfer::BatchPrefillWithRaggedKVCacheKernel<T>(P)", "_fwd_kernel",
              "_fwd_grouped_kernel_stage1", "cudnn_generated_fort_native_sdpa_sm100_flash_fprop_f16",
              "fmhaSm100fKernel_QkvBfloat16OBfloat16H128",
              "void ck_tile::kentry<256, 2, ck_tile::FmhaFwdKernel<P>>(A)", "aiter::pa_bf16_noquant_gqa8",
              "void vllm::reshape_and_cache_flash_kernel<half>(int)", "triton_tem_fused_flex_attention_0"});
  check_kind(communication,
             {"ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)",
              "void rcclGenericKernel<1, false>(A)", "void vllm::cross_device_reduce_1stage<half, 8>(R*)",
              "void flashinfer::allreduce_fusion_kernel_oneshot_lamport<kARResidualRMSNorm>(P)",
              "void deep_ep::intranode::dispatch<8, 768>(int4*)"});
  check_kind(norm, {"void flashinfer::norm::FusedAddRMSNormKernel<8u, half>(half*)",
                    "triton_red_fused__to_copy_mean_pow_rsqrt_0",
                    "_ZN5aiter24add_rmsnorm_quant_kernelIDF16bLi256EEEvPT_",
                    "triton_per_fused_addmm_native_layer_norm_2",
                    "void at::native::vectorized_layer_norm_kernel<float, float>(int)"});
  check_kind(
      elementwise,
      {"void vllm::act_and_mul_kernel<half, &vllm::silu_kernel<half>>(half*)",
       "silu_mul_fp8_quant_deep_gemm_kernel", "triton_poi_fused__scaled_dot_product_flash_attention_mm_1",
       "triton_poi_fused_moe_forward_0", "void flashinfer::BatchQKApplyRotaryPosIdsKernel<half>(int)",
       "per_token_group_quant_8bit_kernel",
       "void at::native::distribution_elementwise_grid_stride_kernel<float, normal_kernel>(int)"});
  check_kind(other, {"", "heat_kernel_3d", "normal_kernel", "compute_properties", "triton_red_fused_argmax_1",
                     "void flashinfer::sampling::TopKTopPSamplingFromProbKernel<1024u>(float*)",
                     "sm80_xmma_fprop_implicit_gemm_bf16bf16_tilesize128x32x32_cudnn"});
}

TEST_CASE("A kernel is a library's, a framework's or open") {
  CHECK(classify_kernel("cutlass3x_sm100_tensorop_gemm_f8_64x256x128").source == KernelSource::library);
  CHECK(classify_kernel("void elementwise_kernel<128, gpu_kernel_impl<Add>>(int)").source ==
        KernelSource::framework);
  CHECK(classify_kernel("void splat::blend(float*)").is_editable());
  CHECK(classify_kernel("void Kernel<Gemm<GemmShape<32, 32, 32>>>(Params)").is_editable());
}

}  // namespace
}  // namespace rooftile::test
