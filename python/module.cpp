// rooftile._core, whose types are in rooftile/_core.pyi. Every call lets other Python threads run meanwhile.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "python/binding/calls.hpp"

namespace nb = nanobind;

namespace rooftile::python {
namespace {

constexpr double kMicroseconds = 1e6;

// A message may quote bytes of a file, or a part of a character.
nb::object decoded(const std::string& text) {
  PyObject* const made = PyUnicode_DecodeUTF8(text.c_str(), std::ssize(text), "replace");
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

template <class Call>
auto unlocked(Call call) {
  const nb::gil_scoped_release released;
  return call();
}

// `call` returns a Result.
template <class Call>
auto value_of(Call call) {
  auto result = unlocked(call);
  if (result) return *std::move(result);
  const Error& error = result.error();
  const nb::object type = nb::module_::import_("rooftile._errors").attr("RooftileError");
  PyErr_SetObject(type.ptr(), type(decoded(error.message), name_of(error.code), decoded(error.field)).ptr());
  throw nb::python_error();
}

// In the order of `Parameter`, and then `rest`.
template <class... Rest>
nb::tuple config_row(const Config& config, bool has_known_tile, const Rest&... rest) {
  const auto known = [&]<class T>(T value) {
    return has_known_tile ? std::optional<T>(value) : std::nullopt;
  };
  return nb::make_tuple(known(config.block_m), known(config.block_n), known(config.block_k),
                        known(config.stages), known(config.warps), known(config.cluster_m),
                        known(config.cluster_n), known(config.split_k), known(config.group_m),
                        known(parameter_text(config, Parameter::schedule)),
                        known(parameter_text(config, Parameter::instruction)), rest...);
}

nb::list shortlist_rows(const Question& question, const Question::Sizes& sizes) {
  const Answers<Timed> answers = value_of([&] { return question.shortlist(sizes); });
  nb::list rows;
  for (const Timed& timed : answers.items)
    rows.append(config_row(timed.config, answers.has_known_tile, timed.seconds * kMicroseconds));
  return rows;
}

nb::list score_list(const Question& question, const Question::Sizes& sizes,
                    const std::vector<ConfigText>& configs) {
  const Answers<ScoredConfig> answers = value_of([&] { return question.score(sizes, configs); });
  nb::list rows;
  for (const auto& [config, prediction, fit] : answers.items) {
    rows.append(
        config_row(config, answers.has_known_tile, prediction.seconds * kMicroseconds, prediction.cycles,
                   answers.has_known_tile ? std::optional(fit.shared_bytes) : std::nullopt,
                   name_of(fit.verdict), prediction.low_s * kMicroseconds, prediction.high_s * kMicroseconds,
                   prediction.validated, name_of(prediction.limiter), name_of(fit.spill_risk),
                   fit.verdict == Verdict::fits ? "" : fit.reason, name_of(prediction.basis.evidence())));
  }
  return rows;
}

nb::list best_rows(const Question& question, const PreparedConfigs& configs, const Question::Sizes& sizes) {
  nb::list rows;
  for (const GivenConfig& given : value_of([&] { return question.best(configs, sizes); })) {
    rows.append(config_row(given.config, true, given.index, given.seconds * kMicroseconds,
                           name_of(given.fit.verdict), given.fit.shared_bytes,
                           name_of(given.fit.spill_risk)));
  }
  return rows;
}

// Pulls from an iterator of bytes, which gives a sentence in their place if it cannot go on.
class Pieces {
 public:
  explicit Pieces(nb::iterator pieces) : pieces_(std::move(pieces)) {}
  Pieces(const Pieces&) = delete;
  Pieces& operator=(const Pieces&) = delete;
  ~Pieces() {
    const nb::gil_scoped_acquire held;
    pieces_.reset();
  }

  Result<std::size_t> read(std::span<char> buffer) {
    if (given_ == piece_.size()) {
      const nb::gil_scoped_acquire held;
      const nb::object next = nb::builtins()["next"](pieces_, nb::bytes(""));
      if (nb::isinstance<nb::str>(next)) return fail(ErrorCode::bad_input, "", nb::cast<std::string>(next));
      const auto bytes = nb::cast<nb::bytes>(next);
      piece_.assign(bytes.c_str(), bytes.size());
      given_ = 0;
    }
    const std::size_t count = piece_.copy(buffer.data(), buffer.size(), given_);
    given_ += count;
    return count;
  }

 private:
  nb::object pieces_;
  std::string piece_;
  std::size_t given_ = 0;
};

// `file` is a File of rooftile/_files.py, and must outlive the stream.
Stream stream_of(nb::handle file) {
  const auto open = [file]() -> Result<Stream::Read> {
    const nb::gil_scoped_acquire held;
    const auto pieces = std::make_shared<Pieces>(nb::iter(file.attr("pieces")()));
    return [pieces](std::span<char> buffer) { return pieces->read(buffer); };
  };
  return {.name = nb::cast<std::string>(file.attr("name")),
          .open = open,
          .in_folder = nb::cast<bool>(file.attr("in_folder"))};
}

nb::tuple score_file(const LoadedDevice& device, const Options& options, nb::handle file) {
  const Stream table = stream_of(file);
  const auto [csv, warnings] = value_of([&] { return score_rows(device, options, table); });
  nb::list sentences;
  for (const std::string& warning : warnings) sentences.append(decoded(warning));
  return nb::make_tuple(decoded(csv), sentences);
}

void check_signals() {
  const nb::gil_scoped_acquire held;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

nb::object ask(const std::string& request, const nb::list& files, unsigned threads) {
  std::vector<Stream> streams;
  for (const nb::handle file : files) streams.push_back(stream_of(file));
  return decoded(unlocked([&] { return answer(request, streams, threads, check_signals); }));
}

void define_module(nb::module_& module) {
  // The package keeps devices and questions for as long as the process runs.
  nb::set_leak_warnings(false);
  module.attr("VERSION") = kVersion;

  nb::class_<LoadedDevice>(module, "LoadedDevice")
      .def_static("load",
                  [](const std::string& source, const Options& options) {
                    return value_of([&] { return LoadedDevice::load(source, options); });
                  })
      .def("profile_json", &LoadedDevice::profile_json)
      .def("score_file", score_file)
      .def_prop_ro("id", [](const LoadedDevice& device) { return device.profile.device.id; })
      .def_prop_ro("name", [](const LoadedDevice& device) { return device.profile.device.name; })
      .def_prop_ro("arch", [](const LoadedDevice& device) { return device.profile.device.arch; })
      .def_prop_ro("model_version", [](const LoadedDevice& device) { return device.estimator.model_version; })
      .def_prop_ro("warnings", [](const LoadedDevice& device) { return device.estimator.warnings; })
      .def("gemm_question",
           [](const LoadedDevice& device, const Options& options) {
             return value_of([&] { return Question::about_gemm(device, options); });
           })
      .def("moe_question", [](const LoadedDevice& device, const Options& options) {
        return value_of([&] { return Question::about_moe(device, options); });
      });

  const nb::class_<PreparedConfigs> prepared(module, "PreparedConfigs");
  nb::class_<Question>(module, "Question")
      .def("prepare",
           [](const Question& question, const std::vector<ConfigText>& configs) {
             return value_of([&] { return question.prepare(configs); });
           })
      .def("best", best_rows)
      .def("shortlist", shortlist_rows, nb::arg().none())
      .def("score", score_list, nb::arg().none(), nb::arg());

  module.def("ask", ask);
}

}  // namespace
}  // namespace rooftile::python

// NOLINTNEXTLINE: the macro's names are Python's.
NB_MODULE(_core, module) { rooftile::python::define_module(module); }
