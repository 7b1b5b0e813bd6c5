// A GPU's figures as plain numbers, checked once so that the models can trust them.
#pragma once

#include <optional>
#include <string>

#include "rooftile/device/architecture.hpp"
#include "rooftile/device/profile.hpp"

namespace rooftile {

struct Cache {
  double bytes = 0;
  double bytes_per_s = 0;

  bool operator==(const Cache&) const = default;
};

// FigureId describes each field.
struct Gpu {
  std::string id;
  std::string name;
  std::string driver_name;
  Architecture arch;

  int sms = 0;
  int l2_partitions = 1;
  double clock_hz = 0;
  std::optional<double> power_watts;

  double dram_bytes = 0;
  double dram_bytes_per_s = 0;
  double l2_bytes = 0;
  double l2_bytes_per_cycle = 0;
  double l1_bytes_per_cycle = 0;
  std::optional<Cache> llc;

  int shared_bytes_per_sm = 0;
  int shared_bytes_per_block = 0;
  int register_bytes_per_sm = 0;
  int registers_per_thread = 0;
  int threads_per_sm = 0;
  int threads_per_block = 0;
  int blocks_per_sm = 0;
  int warp_size = 0;
  int max_cluster_size = 1;  // 1 on a GPU without clusters.
  int cluster_groups = 1;
  std::optional<int> tensor_memory_columns;

  // FLOP (or integer operations) per cycle per SM.
  EnumArray<DType, std::optional<double>> matrix_ops_per_cycle;
  std::optional<double> matrix_fp16_acc16_ops_per_cycle;
  std::optional<double> vector_fp64_ops_per_cycle;
  double vector_fp32_ops_per_cycle = 0;

  bool operator==(const Gpu&) const = default;

  // Whether matrix or vector units multiply this type.
  [[nodiscard]] bool supports(DType type) const;

  // FLOP per cycle per SM on the fastest unit for a type; the fp32 vector rate for a type that it lacks.
  [[nodiscard]] double ops_per_cycle(DType type, DType accumulator) const;

  // bf16, or fp16 on a GPU without it.
  [[nodiscard]] DType default_dtype() const { return supports(DType::bf16) ? DType::bf16 : DType::fp16; }
};

// Fails, naming the figure, if one that the models need is absent or absurd.
Result<Gpu> describe_gpu(const Device& device);

}  // namespace rooftile
