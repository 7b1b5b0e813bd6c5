// Reading the GEMMs of any file that lists or logs them. Its format is told by content.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/importers/shapes/record.hpp"
#include "core/io/input_file.hpp"
#include "core/workload/transformer.hpp"
#include "rooftile/device/gpu.hpp"

namespace rooftile {

struct ShapeOptions {
  bool column_major = false;         // Plain tables and lists hold BLAS calls.
  bool ck_layouts_are_blas = false;  // So does a table's row with CK's three-letter layout, as a sweep's has.
  // Where a record does not say. The first is for those whose A has 8 bits or fewer.
  std::optional<bool> quantises_a;
  int copies = 0;

  // For a model's config.
  bool lists_layers = true;          // Or it gives no records, and the caller runs its `model`.
  std::vector<std::int64_t> tokens;  // A forward pass for each. If there are none, a usual few.
  std::int64_t tensor_parallel = 1;
  std::int64_t expert_parallel = 1;
  Routing routing;
  Engine engine = Engine::vllm;
  std::optional<bool> fuses_shared_experts;  // If it is not given, as the engine does.
  std::optional<Vendor> fusing_vendor;       // The GPU's, if it is recent enough for SGLang to fuse them.
  bool unfused = false;                      // Projections that an inference server would merge stay apart.
  std::optional<TypeName> dtype;  // A narrow one quantises a model that does not say how it is quantised.
  // It comes from the export's target, and not the user. It quantises only a dense model, for vLLM.
  bool dtype_is_implied = false;
  TypeSupport support;
  // The hf_quant_config.json beside it, where ModelOpt may have put the quantisation. Null if there is none.
  const InputFile* quantisation = nullptr;

  bool operator==(const ShapeOptions&) const = default;
};

// For `ShapeOptions::fusing_vendor`.
std::optional<Vendor> fusing_vendor_of(const Gpu& gpu);

// How the options run a model. Its tokens, sequences and phase are the caller's to set.
ForwardPass pass_of(const Transformer& model, const ShapeOptions& options);

// A model's files, cut down to what is read of them.
struct CutModel {
  std::string config;
  std::string quantisation;  // Empty unless the hf_quant_config.json was read.
};

struct ShapeFile {
  std::string_view format;                   // "tunableop"
  std::shared_ptr<const Transformer> model;  // Of a model's config; otherwise null.
  std::vector<std::string> notes;            // Sentences on what was assumed.
  std::vector<std::string> warnings;
  CutModel cut;
};

// Gives `sink` each record. Fails, with how to capture them, if the file has none.
Result<ShapeFile> import_shapes(TextSource& source, const ShapeOptions& options, const RecordSink& sink);

// A model's config, with its `model` set. It gives no records, and its notes say nothing of a pass.
Result<ShapeFile> import_model(TextSource& source, const ShapeOptions& options);

// The first MoE layer of a model's config, at one token. Fails if it is no config, or has no experts.
Result<ExpertGemm> import_moe_layer(TextSource& source, const ShapeOptions& options);

// Whether a file's first 64 KiB are those of a model's config.
bool is_model_config(std::string_view opening);

// Whether a file's first 64 KiB show that `import_shapes` will read it, or can say why not.
bool is_workload(std::string_view opening);

}  // namespace rooftile
