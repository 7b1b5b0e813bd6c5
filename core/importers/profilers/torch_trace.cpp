#include "core/importers/profilers/torch_trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "core/base/strings.hpp"
#include "core/base/text.hpp"
#include "core/device/catalogue.hpp"
#include "core/importers/profilers/rows.hpp"
#include "core/importers/profilers/torch_attention.hpp"
#include "core/importers/profilers/torch_gemms.hpp"
#include "core/importers/profilers/torch_steps.hpp"
#include "core/importers/row_notes.hpp"
#include "core/io/json_stream.hpp"
#include "core/io/numbers.hpp"

namespace rooftile {
namespace {

// Categories are capitalised in traces from before PyTorch 1.13.
enum class EventKind : std::uint8_t { other, kernel, transfer, launch, op, annotation, gpu_annotation };

EventKind kind_of(std::string_view category) {
  if (category == "cpu_op" || category == "Operator") return EventKind::op;
  if (category == "kernel" || category == "Kernel") return EventKind::kernel;
  if (category == "cuda_runtime" || category == "cuda_driver" || category == "Runtime")
    return EventKind::launch;
  if (category == "gpu_memcpy" || category == "gpu_memset" || category == "Memcpy" || category == "Memset")
    return EventKind::transfer;
  if (category == "user_annotation") return EventKind::annotation;
  return category == "gpu_user_annotation" ? EventKind::gpu_annotation : EventKind::other;
}

std::optional<std::int32_t> small_count(JsonValue value) {
  const auto count = value.integer();
  if (!count || *count < 0 || *count > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  return static_cast<std::int32_t>(*count);
}

std::array<std::int32_t, 3> read_sides(JsonValue list) {
  std::array<std::int32_t, 3> sides{};
  for (std::size_t i = 0; i < sides.size() && list.kind() == JsonKind::list; ++i)
    sides[i] = list.at(i) ? small_count(list.at(i)).value_or(0) : 1;
  return sides;
}

// Old traces spell some keys otherwise.
JsonValue either_member(JsonValue object, std::string_view key, std::string_view older_key) {
  const JsonValue member = object[key];
  return member ? member : object[older_key];
}

std::int64_t external_id(JsonValue args) {
  return either_member(args, "External id", "external id").integer().value_or(0);
}

// Why an event that may bear on a diagnosis cannot be read. Empty if it can, or if it is of no interest.
std::string_view event_fault(JsonValue event, EventKind kind) {
  if (event.kind() != JsonKind::object) return "An event must be a JSON object.";
  if (kind == EventKind::other) {
    // Flows, metadata and Python's frames have none of these arguments. A wait on the GPU has, and is no
    // work.
    const std::string_view category = event["cat"].text();
    const JsonValue args = event["args"];
    const bool matters =
        args["device"] || args["stream"] || args["Input Dims"] || has_folded(category, "kernel");
    return matters && category != "cuda_sync"
               ? R"(It looks like a kernel or an operator, but its "cat" is unknown.)"
               : "";
  }
  const bool ran_on_gpu = kind == EventKind::kernel || kind == EventKind::transfer;
  if (event["ph"].text() != "X") return ran_on_gpu ? R"(It ran on the GPU, but its "ph" is not "X".)" : "";
  if (kind == EventKind::kernel && event["name"].text().empty()) return R"(A kernel needs a "name".)";
  const auto start_us = event["ts"].number();
  const auto duration_us = event["dur"].number();
  if (!start_us || !std::isfinite(*start_us)) return R"(Its start, "ts", is missing or is not a number.)";
  if (!duration_us || !std::isfinite(*duration_us) || *duration_us < 0)
    return R"(Its duration, "dur", is missing, negative or not a number.)";
  return "";
}

// A span of one CPU thread's time.
struct HostSpan {
  std::uint32_t thread = 0;
  bool launches_graph = false;
  double start_us = 0;
  double end_us = 0;
  std::int64_t id = 0;  // An operator's external id, or a launch's correlation id. 0 if it has none.
};

struct AttentionSpan : HostSpan {
  AttentionCall call;
};

using PlacesById = std::unordered_map<std::int64_t, std::uint32_t>;

class TraceReader {
 public:
  // It takes an object with "traceEvents", or a bare list of events.
  Result<TorchTrace> read(TextSource& source) && {
    JsonDocuments documents(source);
    const auto end = documents.visit_next(
        {.enters =
             [](JsonPath path) { return path.empty() || (path.size() == 1 && path[0] == "traceEvents"); },
         .take =
             [this](JsonPath path, JsonValue value, std::int64_t line) {
               if (path.empty()) return;
               path.back().empty() ? add_event(value, line) : add_member(path.back(), value);
             }});
    if (!end) return fail(end.error());
    if (*end != JsonEnd::whole) {
      trace_.warnings.push_back(fmt::format("The trace is cut off after {}. Only those are counted.",
                                            count_of(events_, "whole event")));
    }
    const auto goes_on = documents.goes_on();
    if (!goes_on) return fail(goes_on.error());
    if (*goes_on) {
      trace_.warnings.emplace_back(
          "More text follows the trace, and is not read. Give each trace as a file of its own.");
    }
    for (std::string& sentence : damaged_.sentences()) trace_.warnings.push_back(std::move(sentence));
    keep_innermost_gemms();
    keep_outermost_attention();
    link_kernels();
    return std::move(trace_);
  }

 private:
  void add_member(std::string_view key, JsonValue value) {
    if (key == "distributedInfo") {
      trace_.rank = value["rank"].integer();
      trace_.ranks = value["world_size"].integer();
    }
    if ((key != "deviceProperties" && key != "computeProperties") || value.kind() != JsonKind::list) return;
    for (const JsonValue properties : value) add_device(properties);
  }

  void add_device(JsonValue properties) {
    TraceDevice device{.id = std::ssize(trace_.devices)};
    for (const JsonValue property : properties) {
      const std::string_view key = property.key();
      const std::int64_t number = property.integer().value_or(0);
      if (key == "name") device.name = property.text();
      if (key == "id") device.id = number;
      if (key == "computeMajor" || key == "major") device.major = number;
      if (key == "computeMinor" || key == "minor") device.minor = number;
      if (key == "numSms") device.sms = number;
      if (key == "warpSize") device.warp_size = number;
      if (key == "totalGlobalMem") device.dram_bytes = number;
    }
    trace_.devices.push_back(std::move(device));
  }

  void add_event(JsonValue event, std::int64_t line) {
    ++events_;
    const EventKind kind = kind_of(event["cat"].text());
    if (const std::string_view fault = event_fault(event, kind); !fault.empty()) {
      damaged_.add(line, "left out", fault);
      return;
    }
    if (kind == EventKind::other || event["ph"].text() != "X") return;
    const std::string_view name = event["name"].text();
    if (kind == EventKind::kernel || kind == EventKind::transfer) add_gpu_work(event, kind);
    if (kind == EventKind::op && is_gemm_operator(name)) add_gemm(event, name, line);
    // Every convolution passes through one of these, once.
    if (kind == EventKind::op && (name == "aten::convolution" || name == "aten::convolution_backward"))
      trace_.convolution_lines.push_back(line);
    if (kind == EventKind::op && is_attention_operator(name)) add_attention(event, name);
    if (kind == EventKind::launch && contains(name, "Launch")) {
      launches_.push_back(span_of(event, event["args"]["correlation"].integer().value_or(0)));
      launches_.back().launches_graph = contains(name, "GraphLaunch");
    }
    // Old traces list annotations among the operators.
    const bool is_old_step = kind == EventKind::op && name.starts_with("ProfilerStep");
    if (kind == EventKind::annotation || kind == EventKind::gpu_annotation || is_old_step) {
      const HostSpan span = span_of(event, 0);
      (kind == EventKind::gpu_annotation ? gpu_steps_ : host_steps_).add(name, span.start_us, span.end_us);
    }
  }

  HostSpan span_of(JsonValue event, std::int64_t id) {
    key_.assign(event["pid"].text()).append(" ").append(event["tid"].text());
    const double start_us = event["ts"].number().value_or(0);
    return {.thread = threads_.try_emplace(key_, static_cast<std::uint32_t>(threads_.size())).first->second,
            .start_us = start_us,
            .end_us = start_us + event["dur"].number().value_or(0),
            .id = id};
  }

  static OperatorInputs inputs_of(JsonValue args) {
    return {.dims = either_member(args, "Input Dims", "Input dims"),
            .strides = args["Input Strides"],
            .types = args["Input type"]};
  }

  void add_attention(JsonValue event, std::string_view name) {
    const JsonValue args = event["args"];
    if (const auto call = operator_attention(name, inputs_of(args), args["Concrete Inputs"]))
      attentions_.push_back({span_of(event, external_id(args)), *call});
  }

  void add_gemm(JsonValue event, std::string_view name, std::int64_t line) {
    const JsonValue args = event["args"];
    calls_.push_back(span_of(event, external_id(args)));
    const OperatorInputs inputs = inputs_of(args);
    trace_.gemms.push_back({.op = std::string(name),
                            .line = line,
                            .problem = operator_problem(name, inputs),
                            .has_types = static_cast<bool>(inputs.types)});
  }

  void add_gpu_work(JsonValue event, EventKind kind) {
    TraceKernel kernel{.device = small_count(event["pid"]).value_or(0),
                       .start_us = event["ts"].number().value_or(0),
                       .duration_us = event["dur"].number().value_or(0)};
    const JsonValue args = event["args"];

    for (const JsonValue value : args) {
      const std::string_view key = value.key();
      if (key == "device") kernel.device = small_count(value).value_or(kernel.device);
      if (key == "correlation") kernel.correlation = value.integer().value_or(0);
      if (key == "graph id") kernel.from_graph = value.integer() > 0;
      if (key == "grid") kernel.grid = read_sides(value);
      if (key == "block") kernel.block = read_sides(value);
      if (key == "registers per thread") kernel.registers = small_count(value);
      if (key == "shared memory") kernel.shared_bytes = small_count(value);
    }
    if (kind == EventKind::transfer) {
      trace_.transfers.push_back(
          {.device = kernel.device, .start_us = kernel.start_us, .duration_us = kernel.duration_us});
    } else {
      key_ = event["name"].text();
      const auto [named, is_new] = names_.try_emplace(key_, static_cast<std::uint32_t>(names_.size()));
      if (is_new) trace_.kernel_names.push_back(key_);
      kernel.name = named->second;
      trace_.kernels.push_back(kernel);
      external_ids_.push_back(external_id(args));
    }
  }

  // By thread and start, a call before those inside it.
  [[nodiscard]] std::vector<std::uint32_t> calls_in_time() const {
    std::vector<std::uint32_t> order(calls_.size());
    for (std::uint32_t i = 0; i < order.size(); ++i) order[i] = i;
    std::ranges::sort(order, {}, [&](std::uint32_t i) {
      const std::string& op = trace_.gemms[i].op;
      const int depth = static_cast<int>(op != "aten::linear") + static_cast<int>(!is_wrapper(op));
      return std::tuple(calls_[i].thread, calls_[i].start_us, -calls_[i].end_us, depth, i);
    });
    return order;
  }

  static bool is_wrapper(std::string_view op) { return op == "aten::linear" || op == "aten::matmul"; }

  void keep_innermost_gemms() {
    const std::vector<std::uint32_t> order = calls_in_time();
    std::vector<bool> is_outer(order.size());
    for (std::size_t i = 0; i + 1 < order.size(); ++i) {
      const HostSpan& call = calls_[order[i]];
      const HostSpan& next = calls_[order[i + 1]];
      // An operator such as aten::mm holds another only when it is dispatched again, and then holds it
      // wholly.
      const bool holds = is_wrapper(trace_.gemms[order[i]].op) ||
                         (next.end_us <= call.end_us && next.id != 0 && next.start_us > call.start_us);
      is_outer[order[i]] = next.thread == call.thread && next.start_us < call.end_us && holds;
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (is_outer[i]) continue;
      calls_[kept] = calls_[i];
      std::swap(trace_.gemms[kept++], trace_.gemms[i]);
    }
    calls_.resize(kept);
    trace_.gemms.resize(kept);
  }

  void keep_outermost_attention() {
    std::ranges::stable_sort(attentions_, {}, [](const HostSpan& span) {
      return std::tuple(span.thread, span.start_us, -span.end_us);
    });
    for (const AttentionSpan& span : attentions_) {
      const bool is_inner = !attention_spans_.empty() && attention_spans_.back().thread == span.thread &&
                            span.start_us < attention_spans_.back().end_us;
      if (!is_inner) {
        attention_spans_.push_back(static_cast<const HostSpan&>(span));
        trace_.attentions.push_back(span.call);
      }
      attention_by_id_.emplace(span.id, static_cast<std::uint32_t>(trace_.attentions.size() - 1));
    }
  }

  // A kernel belongs to the call during which it was launched. Where the trace lacks the launch, the kernel
  // names its operator by the external id. `order` has the places of `calls` by thread and start.
  static std::optional<std::uint32_t> call_of(const HostSpan* launch, std::int64_t external,
                                              const std::deque<HostSpan>& calls, const auto& order,
                                              const PlacesById& by_id) {
    if (launch != nullptr) {
      const auto after = std::ranges::upper_bound(
          order, std::pair(launch->thread, launch->start_us), {},
          [&](std::uint32_t i) { return std::pair(calls[i].thread, calls[i].start_us); });
      const HostSpan* call = after == order.begin() ? nullptr : &calls[*(after - 1)];
      if (call != nullptr && call->thread == launch->thread)
        return launch->start_us <= call->end_us ? std::optional(*(after - 1)) : std::nullopt;
    }
    const auto found = by_id.find(external);
    return external == 0 || found == by_id.end() ? std::nullopt : std::optional(found->second);
  }

  void link_kernels() {
    const std::vector<std::uint32_t> order = calls_in_time();
    PlacesById gemm_by_id;
    for (const std::uint32_t i : order) gemm_by_id.emplace(calls_[i].id, i);
    const auto attention_order = std::views::iota(0U, static_cast<std::uint32_t>(attention_spans_.size()));
    std::ranges::sort(launches_, {}, &HostSpan::id);
    // The GPU may run a step long after the host has left it, so the time of the launch decides.
    const bool by_launch = gpu_steps_.empty() || (!host_steps_.empty() && !launches_.empty());
    StepAnnotations& steps = by_launch ? host_steps_ : gpu_steps_;
    trace_.steps = steps.settle();
    for (std::size_t i = 0; i < external_ids_.size(); ++i) {
      TraceKernel& kernel = trace_.kernels[i];
      const auto found = std::ranges::lower_bound(launches_, kernel.correlation, {}, &HostSpan::id);
      const bool has_launch =
          kernel.correlation != 0 && found != launches_.end() && found->id == kernel.correlation;
      const HostSpan* launch = has_launch ? &*found : nullptr;
      kernel.gemm = call_of(launch, external_ids_[i], calls_, order, gemm_by_id);
      kernel.attention =
          call_of(launch, external_ids_[i], attention_spans_, attention_order, attention_by_id_);
      kernel.from_graph = kernel.from_graph || (has_launch && launch->launches_graph);
      if (by_launch && has_launch) kernel.step = steps.step_at(launch->start_us);
      if (!by_launch || launches_.empty()) kernel.step = steps.step_at(kernel.start_us);
    }
  }

  TorchTrace trace_;
  std::deque<HostSpan> calls_;             // Beside the trace's `gemms`.
  std::deque<std::int64_t> external_ids_;  // Beside its `kernels`.
  std::deque<HostSpan> attention_spans_;   // Beside its `attentions`.
  std::vector<AttentionSpan> attentions_;  // With those that nest.
  PlacesById attention_by_id_;
  StepAnnotations host_steps_;
  StepAnnotations gpu_steps_;
  std::vector<HostSpan> launches_;
  std::unordered_map<std::string, std::uint32_t> names_;
  std::unordered_map<std::string, std::uint32_t> threads_;
  std::string key_;  // Kept for its capacity.
  std::int64_t events_ = 0;
  RowNotes damaged_{"event"};
};

}  // namespace

const TraceDevice* device_of(const TorchTrace& trace, std::int64_t id) {
  if (trace.devices.empty()) return nullptr;
  // ROCm numbers the CPUs too, so a kernel's device may be past the end of the list.
  const auto device = std::ranges::find(trace.devices, id, &TraceDevice::id);
  return device == trace.devices.end() ? &trace.devices.front() : &*device;
}

void describe_traced_gpu(CapturedGpu& gpu, const TraceDevice& device) {
  gpu.name = device.name;
  if (device.sms > 0) gpu.sms = device.sms;
  if (device.dram_bytes > 0) gpu.dram_bytes = static_cast<double>(device.dram_bytes);
  const bool is_amd =
      device.warp_size == 64 || has_folded(device.name, "amd") || has_folded(device.name, "radeon");
  gpu.vendor = is_amd ? Vendor::amd : Vendor::nvidia;
  if (device.major <= 0) return;
  if (!is_amd) gpu.arch = fmt::format("sm_{}{}", device.major, device.minor);
  // HIP gives only the first two parts of an AMD target, which settle it for the Instinct cards.
  if (!is_amd || device.major != 9) return;
  if (device.minor == 4) gpu.arch = "gfx942";
  if (device.minor == 5) gpu.arch = "gfx950";
  if (device.minor == 0 && (device.sms == 104 || device.sms == 110)) gpu.arch = "gfx90a";
  if (device.minor == 0 && device.sms == 120) gpu.arch = "gfx908";
}

std::optional<Hardware> catalogued_gpu(const TraceDevice& device) {
  CapturedGpu gpu;
  describe_traced_gpu(gpu, device);
  std::vector<std::string> warnings;
  const auto hardware = identify_hardware(gpu, true, builtin_catalogue(), nullptr, warnings);
  return hardware && hardware->profile ? std::optional(*hardware) : std::nullopt;
}

bool is_torch_trace(std::string_view opening) {
  const auto has = [&](std::string_view key) { return opening.find(key) != std::string_view::npos; };
  opening = trim(opening);
  if (opening.starts_with('[')) return has("\"ph\"") && has("\"ts\"");
  return opening.starts_with('{') && (has("\"traceEvents\"") || has("\"deviceProperties\"") ||
                                      has("\"distributedInfo\"") || has("\"record_shapes\""));
}

Result<TorchTrace> read_torch_trace(TextSource& source) { return TraceReader().read(source); }

}  // namespace rooftile
