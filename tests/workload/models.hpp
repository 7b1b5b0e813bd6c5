// Small models, read from a config and laid out for one GPU.
#pragma once

#include "core/importers/shapes/import.hpp"
#include "tests/workload/planning.hpp"

namespace rooftile::test {

// A Llama of four layers, with `changes` merged into its config.
inline Result<ShapeFile> try_model(std::string_view changes, const ShapeOptions& options = {}) {
  Json config = Json::parse(R"({"model_type": "llama", "hidden_size": 512, "intermediate_size": 1536,
    "num_hidden_layers": 4, "num_attention_heads": 8, "num_key_value_heads": 2, "head_dim": 128,
    "vocab_size": 1000, "dtype": "bfloat16"})");
  const Json patch = Json::parse(fmt::format("{{{}}}", changes));
  for (const auto& item : patch.items()) config[item.key()] = item.value();
  return memory_file("", config.dump()).open_text().and_then([&](TextSource source) {
    return import_model(source, options);
  });
}

// It must give no warning.
inline Transformer model_of(std::string_view changes) {
  const auto file = try_model(changes);
  if (!file) FAIL(file.error().message);
  CAPTURE(file->warnings);
  CHECK(file->warnings.empty());
  return *file->model;
}

// "qkv_proj 1536x512 x4", "wo_a 2 of 64x512 x4"
inline Lines gemms_of(const Transformer& model, const ForwardPass& pass = {}) {
  const auto layers = linear_layers(model, pass);
  if (!layers) FAIL(layers.error().message);
  Lines lines;
  for (const LinearLayer& layer : *layers) {
    const Problem& problem = layer.problem;
    lines.push_back(fmt::format("{} {}{}x{} x{}", layer.name,
                                problem.batch > 1 ? fmt::format("{} of ", problem.batch) : "", problem.n,
                                problem.k, layer.calls));
  }
  return lines;
}

}  // namespace rooftile::test
