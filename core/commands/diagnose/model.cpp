#include "core/commands/diagnose/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <variant>

#include "core/base/escapes.hpp"
#include "core/importers/models/model_folder.hpp"
#include "core/importers/peek.hpp"
#include "core/importers/shapes/import.hpp"
#include "core/ops/moe/exports/loading.hpp"

namespace rooftile {
namespace {

// The config and its quantisation file, as a command line has them. Empty if they came from standard input.
std::string model_file_words(const InputFile& config, const InputFile* quantisation) {
  std::string words;
  for (const InputFile* file : {&config, quantisation}) {
    if (file == nullptr) continue;
    if (!file->name.ends_with(".json")) return {};
    words += " " + shell_path(file->name);
  }
  return words;
}

std::string moe_export_command(const std::string& file_words, const DiagnoseArgs& args,
                               const ServedModel& served, const Hardware& hardware) {
  const auto loads_file = [&](const StepOp& op) {
    const auto* experts = std::get_if<ExpertGemm>(&op.work);
    return experts != nullptr && check_loads_file(*hardware.gpu, experts->layer, experts->checkpoint);
  };
  const auto ops = step_ops(served, {.batch = {{}}}, *hardware.gpu);
  if (file_words.empty() || !ops || std::ranges::none_of(*ops, loads_file)) return {};
  const DeviceArgs device = device_args_of(hardware, args.device);
  std::string command =
      fmt::format("rooftile workload{} --device {}", file_words, shell_path(device.source.text));
  if (served.pass.tensor_parallel > 1) command += fmt::format(" --tp {}", served.pass.tensor_parallel);
  if (served.pass.expert_parallel > 1) command += fmt::format(" --ep {}", served.pass.expert_parallel);
  if (args.dtype) command += " --dtype " + shell_word(args.dtype.text);
  // Standard input cannot be read again, and these characters would end the command's code span.
  if (device.source.text == "-" || command.find_first_of("`\n") != std::string::npos) return {};
  return fmt::format("{} --export {} -o configs/", command, name_of(served.pass.engine));
}

TracedModel traced_model(std::shared_ptr<const Transformer> model, const std::string& file_words,
                         const ShapeOptions& options, const DiagnoseArgs& args) {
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
  const auto moe_command = [file_words, args](const ServedModel& served, const Hardware& hardware) {
    return moe_export_command(file_words, args, served, hardware);
  };
  return {.serve = serve,
          .moe_command = moe_command,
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
  run.model = traced_model(read->model, model_file_words(*config, options.quantisation), options, args);
  run.model_is_named = !config->in_folder;
  run.warnings = read->warnings;
  return run;
}

}  // namespace rooftile
