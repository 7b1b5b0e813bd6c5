#include "core/commands/diagnose/model.hpp"

#include <utility>

#include "core/importers/models/model_folder.hpp"
#include "core/importers/peek.hpp"
#include "core/importers/shapes/import.hpp"

namespace rooftile {
namespace {

TracedModel traced_model(std::shared_ptr<const Transformer> model, const ShapeOptions& options,
                         const DiagnoseArgs& args) {
  const auto serve = [model = std::move(model), options, cache = args.kv_dtype.value](Engine engine,
                                                                                      const Gpu* gpu) {
    ShapeOptions own = options;
    own.engine = engine;
    if (gpu != nullptr) {
      own.support = type_support(*gpu);
      own.fusing_vendor = fusing_vendor_of(*gpu);
    }
    ServedModel served{model, pass_of(*model, own)};
    served.pass.kv_dtype = cache;
    return served;
  };
  return {.serve = serve,
          .tensor_parallel = args.tp.value,
          .traffic = {.prompts = args.prompts.value_or({}),
                      .sequences = args.batch.value,
                      .context = args.context.value}};
}

}  // namespace

Result<RunFiles> take_out_model(std::vector<InputFile> files, const DiagnoseArgs& args) {
  if (files.size() < 2) return RunFiles{.profiled = files};
  const ModelFolders folders(files);
  RunFiles run;
  const InputFile* config = nullptr;
  for (InputFile& file : files) {
    if (folders.is_companion(file)) continue;
    if (!is_model_config(peek_opening(file))) {
      run.profiled.push_back(file);
    } else if (config == nullptr || (config->in_folder && !file.in_folder)) {
      config = &file;
    } else if (!file.in_folder) {
      return fail(
          file.blame({.field = "files", .message = "This is a second model's config. Give only one."}));
    }
  }
  if (config == nullptr || run.profiled.empty()) return RunFiles{.profiled = files};

  const ShapeOptions options{.tensor_parallel = args.tp.value_or(1),
                             .expert_parallel = args.ep.value_or(1),
                             .dtype = args.dtype.value,
                             .quantisation = folders.quantisation_of(*config)};
  const auto read =
      config->open_text().and_then([&](TextSource source) { return import_model(source, options); });
  if (!read) return fail(config->blame(read.error()));
  run.model = traced_model(read->model, options, args);
  run.model_is_named = !config->in_folder;
  run.warnings = read->warnings;
  return run;
}

}  // namespace rooftile
