#include "core/diagnose/kernel_kind.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>

#include "core/base/lists.hpp"
#include "core/base/strings.hpp"
#include "core/diagnose/demangle.hpp"
#include "core/diagnose/kernel_name.hpp"

namespace rooftile {
namespace {

// What tells a kernel's job comes early in its name.
constexpr std::size_t kClassifiedBytes = 1024;

struct JobRule {
  KernelJob job;
  std::string_view marks;  // Parts of `snake_words`, between spaces.
};

// The first rule with a mark in the name decides, so a fused kernel goes by its main part.
constexpr auto kJobRules = [] {
  using enum KernelJob;
  return std::to_array<JobRule>({
      // NCCL and RCCL, the engines' own all-reduces, and DeepEP.
      {communication,
       "nccl rccl mscc nvshmem allreduce all_reduce allgather all_gather reduce_scatter reducescatter "
       "alltoall all_to_all _a2a_ cross_device_ quick_reduce quickreduce _multimem_ _lamport _deep_ep_"},
      {runtime, "_amd_rocclr_ _memset32_ _memset8_ _memcpy32_ _memcpy128_"},
      // Named for the operation that they feed.
      {activation,
       "_and_mul _silu_mul_ _act_mul_ _do_activation_ _do_gated_activation_ _activation_deep_seek_"},
      {quantisation, "_per_token_group_quant _per_tensor_quant_ _align_input_scale_ _repack_"},
      {sampling, "sampling _sampler_ _top_p_ _renorm_prob _mask_logits_ _penalties_ _gumbel_ multinomial"},
      // vLLM, SGLang, Triton's matmul_ogs, TensorRT-LLM and AITER.
      {routing,
       "_moe_align_ _expert_tokens_ _moe_sum _mul_sum_ _moe_sort _topk_gating _topk_softmax _moe_softmax_ "
       "_moe_sigmoid_ _moe_top_k_ _grouped_topk _group_topk_ _group_idx_and_topk_ _topk_with_k2_ "
       "_fused_gate_ _topk_forward_ _streaming_topk_ bitmatrix _routing _moe_router_ _finalize_matmul_ "
       "_reduce_grouped_ "
       "_expand_input_rows_ _shuffle_input_rows_ _expert_first_token_ _expert_offsets_ _expert_maps_ "
       "_expert_prefix_sum_ _problem_sizes_ _compute_arg_sorts_ _ep_scatter_ _ep_gather_ _src2dst_ "
       "_pre_reorder_ _post_reorder_ _moe_permute _moe_unpermute _deepep_ _shared_experts_ _topk_ids_ "
       "_group_gemm_starts_ _strides_tma_warp_ _finalize_kernel_"},
      {expert_gemm,
       "_moe _fmoe _matmul_ogs_ _grouped_gemm _group_gemm _grouped_mm_ _group_problem_shape_ _m_grouped_ "
       "_bmm_e2m1_ _bmm_e4m3_ _bmm_mx_ _bmm_bfloat16_"},
      {rms_norm, "rmsnorm _rms_ _qk_norm_ _qknorm_ _l2norm_ _t5_layer_norm_"},
      // FlashInfer and CK name their attention for the cache that it reads.
      {attention, "_with_paged_kv_cache_ _with_ragged_kv_cache_ _with_kv_cache_"},
      {kv_cache,
       "_and_cache_ kvcache _kv_cache_kernel_ _kv_buffer_ _store_kv_ _append_kv_ _gather_cache_ "
       "_copy_blocks_"},
      {attention_helper,
       "_merge_attn_ _merge_state _reduce_segments_ _fwd_combine_ _splitkv_combine_ _mla_combine_ "
       "_ll4mi_reduce_ _attention_v2_reduce_ _lean_reduction_ _fwd_kernel_stage2_ _mla_reduce_ _kv_indices_ "
       "_kv_splits_ _prepare_varlen_ _mla_metadata_ _split_kv_combine_"},
      // FlashAttention, FlashInfer, FlashMLA, cuDNN, CK, AITER and SGLang's Triton, then linear attention.
      {attention,
       "attention attn fmha _mha_ sdpa _flash_fwd_ _flash_bwd_ _mla_ _xqa_ _mqa_logits_ _batch_prefill_ "
       "_batch_decode_ _single_prefill_ _single_decode_ _paged_decode_ _pa_bf16_ _pa_fp16_ _pa_decode_ "
       "_kernel_stage1_ _bwd_kernel_dk_dv_ _bwd_kernel_dq_ _delta_rule_ _selective_scan_ _chunk_scan_ "
       "_chunk_state_ _selective_state_ _chunk_fwd_ _gdn_ _kda_"},
      {convolution,
       "fprop dgrad wgrad scudnn winograd conv1d conv2d conv3d convolve convolution _asm_conv _igemm_ "
       "_conv_fwd _conv_bwd _conv_depthwise _implicit_gemm_ _naive_conv_ "
       "884cudnn 1688cudnn 16816cudnn"},
      {gemm_helper, "_split_kreduce_ _splitk_reduce_ _split_k_reduce_ _reduce_split_k_ _post_gsu"},
      // cuBLAS, Tensile, CUTLASS, CK, DeepGEMM, and the engines' quantised and skinny kernels.
      {gemm,
       "gemm gemv matmul _mat_mul _matrix_mul _cijk_ _nvjet_ _marlin_ _machete_ _scaled_mm_ _bmm_ _mm_ "
       "_wv_split_k _a8w8_ _a4w4_ _mul_mat_ _xmma_"},
      {cross_entropy, "_cross_entropy_ _nll_loss _log_softmax _log_soft_max"},
      {softmax, "softmax _soft_max"},
      {layer_norm,
       "layernorm _layer_norm groupnorm _group_norm batchnorm _batch_norm _instance_norm _bn_fw_ _bn_bw_ "
       "_rowwise_moments_ _gamma_beta_ _ln_fwd_ _ln_bwd_"},
      {rotary, "rotary _rope_ _mrope_"},
      {activation, "gelu silu _relu swiglu geglu _activation_"},
      {quantisation, "_quant_ _quantize _dequant _cvt_fp16_"},
      {sampling, "_top_k_ _topk_ _sort_"},
      {reduction, "_reduce_ _reduction_"},
      {elementwise,
       "elementwise pointwise _multi_tensor_apply_ _cat_array_ _index_select_ _gather_ _scatter_ _copy_ "
       "_fill_ _dropout_ _embedding_ _transpose_ _nchw_to_nhwc_ _nhwc_to_nchw_ _add_kernel_ _vector_add_"},
  });
}();

// Inductor names a kernel for every operator that went into it, those of its neighbours too.
constexpr auto kInductorReductionRules = [] {
  using enum KernelJob;
  return std::to_array<JobRule>({
      {cross_entropy, "_log_softmax _nll_loss"},
      {softmax, "softmax"},
      {layer_norm, "_layer_norm _group_norm _batch_norm _var_mean_"},
      {rms_norm, "_rms_norm _rsqrt_ _mean_"},
  });
}();

// "flash::FlashAttnFwdSm90" becomes "_flash_flash_attn_fwd_sm90_", and "RMSNorm" becomes "_rms_norm_".
std::string snake_words(std::string_view name) {
  const auto is_upper = [](char letter) { return ascii_lower(letter) != letter; };
  std::string words = "_";
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool before_lower = i + 1 < name.size() && is_letter(name[i + 1]) && !is_upper(name[i + 1]);
    const bool opens_word =
        i > 0 && is_upper(name[i]) && (before_lower || (is_letter(name[i - 1]) && !is_upper(name[i - 1])));
    if ((opens_word || !is_letter_or_digit(name[i])) && !words.ends_with('_')) words += '_';
    if (is_letter_or_digit(name[i])) words += ascii_lower(name[i]);
  }
  return words.ends_with('_') ? words : words + "_";
}

bool has_mark(std::string_view text, std::string_view marks) {
  while (!marks.empty()) {
    if (contains(text, take_until(marks, " "))) return true;
  }
  return false;
}

KernelJob job_by(std::span<const JobRule> rules, std::string_view words) {
  const auto rule =
      std::ranges::find_if(rules, [&](const JobRule& one) { return has_mark(words, one.marks); });
  return rule == rules.end() ? KernelJob::other : rule->job;
}

KernelJob job_of(std::string_view name) {
  using enum KernelJob;
  const std::string function = snake_words(function_name(name));
  const std::string whole = snake_words(name);
  if (function.starts_with("_triton_poi_") || function.starts_with("_triton_for_")) return elementwise;
  if (function.starts_with("_triton_tem_")) {
    if (contains(function, "_flex_")) return attention;
    return contains(function, "_convolution_") ? convolution : gemm;
  }
  if (function.starts_with("_triton_red_") || function.starts_with("_triton_per_")) {
    const KernelJob job = job_by(kInductorReductionRules, function);
    return job == other ? reduction : job;
  }
  // The Triton attention of SGLang and of the tutorial.
  if (is_among(function, name_list("_fwd_kernel_", "_fwd_kernel_unified_", "_fwd_kernel_alibi_")))
    return attention;
  if (contains(whole, "_deep_ep_")) return communication;

  const KernelJob job = job_by(kJobRules, function);
  // AITER's sum of a split K, and Tensile's kernels without operands, which prepare a split K's output.
  if (job == gemm && (function.ends_with("_reduce_kernel_") ||
                      (function.starts_with("_cijk_") && !function.starts_with("_cijk_a"))))
    return gemm_helper;
  // One GEMM kernel serves dense layers and experts, and only its arguments tell which.
  if (job == gemm && has_mark(whole,
                              "_moe _group_problem_shape_ _m_grouped_ _deep_gemm_gemm_type_1_ "
                              "_deep_gemm_gemm_type_2_ _deep_gemm_gemm_type_5_"))
    return expert_gemm;
  if (job == softmax && contains(whole, "_log_soft_max")) return cross_entropy;
  // PyTorch's RMSNorm is its layer norm with a flag.
  if (job == layer_norm && contains(name, "layer_norm_kernel<") && has_mark(name, "true>( (bool)1>("))
    return rms_norm;
  return job == other ? job_by(kJobRules, whole) : job;
}

// A generic elementwise or reduction kernel has its operation among its template arguments, or in Inductor's
// list.
KernelJob specific_job(KernelJob job, std::string_view name) {
  using enum KernelJob;
  if (job != elementwise && job != reduction && job != other) return job;
  const std::string lower = ascii_lower(name);
  if (contains(lower, "argmax")) return sampling;
  if (job != elementwise) return job;
  if (contains(lower, "direct_copy")) return copy;
  return has_mark(lower, "silu gelu") ? activation : job;
}

KernelSource source_of(std::string_view name, KernelJob job) {
  // cuBLAS ships CUTLASS's generated kernels under their own names. The last are TensorRT-LLM's and AITER's
  // binaries.
  constexpr std::string_view kLibraries =
      "Cijk_ nvjet_ xmma_ cublas cudnn miopen MIOpen rocblas ampere_ volta_ turing_ maxwell_ gemvx gemv2 "
      "gemvNSP splitKreduce cutlass3x_ cutlass_7 cutlass_8 cutlass_tensorop cutlass_simt pytorch_flash "
      "PyTorch fmha_cutlass fmhaSm1 bmm_E2m1 bmm_E4m3 bmm_Mx bmm_Bfloat16 aiter::fmha_ aiter::fmoe_ "
      "aiter::pa_ "
      "aiter::mla_";
  if (job == KernelJob::communication || job == KernelJob::runtime || has_mark(name, kLibraries))
    return KernelSource::library;
  // Nsight Compute prints no namespaces.
  const bool is_aten = name.starts_with("at::") || contains(name, " at::") ||
                       has_mark(name,
                                "at::native at_cuda_detail gpu_kernel_impl TensorIterator ReduceOp< "
                                "vectorized_elementwise_kernel unrolled_elementwise_kernel cunn_ "
                                "softmax_warp_ vectorized_layer_norm_kernel");
  return is_aten ? KernelSource::framework : KernelSource::open;
}

}  // namespace

KernelKind KernelClass::kind() const {
  switch (job) {
    case KernelJob::gemm:
    case KernelJob::gemm_helper:
      return KernelKind::gemm;
    case KernelJob::expert_gemm:
    case KernelJob::routing:
      return KernelKind::moe;
    case KernelJob::attention:
    case KernelJob::attention_helper:
    case KernelJob::kv_cache:
      return KernelKind::attention;
    case KernelJob::communication:
      return KernelKind::communication;
    case KernelJob::rms_norm:
    case KernelJob::layer_norm:
    case KernelJob::softmax:
      return KernelKind::norm;
    case KernelJob::rotary:
    case KernelJob::activation:
    case KernelJob::quantisation:
    case KernelJob::elementwise:
    case KernelJob::copy:
    case KernelJob::runtime:
      return KernelKind::elementwise;
    default:
      return KernelKind::other;
  }
}

KernelClass classify_kernel(std::string_view name) {
  const std::string plain = demangled_name(name.substr(0, kClassifiedBytes));
  const KernelJob job = specific_job(job_of(plain), plain);
  return {.job = job, .source = source_of(plain, job)};
}

KernelClass KernelClassifier::operator()(const KernelRecord& record) {
  const auto [entry, is_new] = by_name_.try_emplace(record.name);
  if (is_new) entry->second = classify_kernel(record.name);
  KernelClass type = entry->second;
  if (record.gemm && type.job != KernelJob::expert_gemm) type.job = KernelJob::gemm;
  if (record.attention) type.job = KernelJob::attention;
  return type;
}

}  // namespace rooftile
