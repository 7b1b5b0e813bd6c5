#include "core/importers/profilers/torch_trace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "core/base/text.hpp"
#include "core/importers/profilers/torch_gemms.hpp"
#include "core/importers/profilers/trace_events.hpp"
#include "core/io/numbers.hpp"

namespace rooftile {
namespace {

// Categories are capitalised in traces from before PyTorch 1.13.
enum class EventKind : std::uint8_t { other, kernel, transfer, launch, op };

EventKind kind_of(std::string_view category) {
  if (category == "cpu_op" || category == "Operator") return EventKind::op;
  if (category == "kernel" || category == "Kernel") return EventKind::kernel;
  if (category == "cuda_runtime" || category == "cuda_driver" || category == "Runtime")
    return EventKind::launch;
  if (category == "gpu_memcpy" || category == "gpu_memset" || category == "Memcpy" || category == "Memset")
    return EventKind::transfer;
  return EventKind::other;
}

std::optional<std::int32_t> small_count(std::string_view value) {
  const auto count = json_integer(value);
  if (!count || *count < 0 || *count > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
  return static_cast<std::int32_t>(*count);
}

std::array<std::int32_t, 3> read_sides(std::string_view list) {
  std::array<std::int32_t, 3> sides{};
  JsonCursor cursor(list);
  if (!cursor.enter('[')) return sides;
  for (std::int32_t& side : sides) side = cursor.next_element() ? small_count(cursor.value()).value_or(0) : 1;
  return sides;
}

bool is_external_id(std::string_view key) { return key == "External id" || key == "external id"; }

// A stretch of one CPU thread's time.
struct HostSpan {
  std::uint32_t thread = 0;
  double start_us = 0;
  double end_us = 0;
  std::int64_t id = 0;  // An operator's external id, or a launch's correlation id. 0 if it has none.
};

struct KernelIds {
  std::int64_t external = 0;
  std::int64_t correlation = 0;
};

class TraceReader {
 public:
  explicit TraceReader(TextSource& source) : stream_(source) {}

  Result<TorchTrace> read() && {
    const auto whole = visit_trace(
        stream_,
        {.event = [this](const TraceEvent& event) { add_event(event); },
         .member = [this](std::string_view key, std::string_view value) { add_member(key, value); }});
    if (!whole) return fail(whole.error());
    if (!*whole) {
      trace_.warnings.push_back(fmt::format("The trace is cut off after {}. Only those are counted.",
                                            count_of(events_, "whole event")));
    }
    const auto goes_on = *whole ? stream_.step([](JsonCursor& cursor) { cursor.peek(); }) : false;
    if (!goes_on) return fail(goes_on.error());
    if (*goes_on) {
      trace_.warnings.emplace_back(
          "More text follows the trace, and is not read. Give each trace as a file of its own.");
    }
    if (untimed_ > 0)
      trace_.warnings.push_back(
          fmt::format("Left out for want of a time: {}.", count_of(untimed_, "kernel")));
    keep_innermost_gemms();
    link_kernels();
    return std::move(trace_);
  }

 private:
  void add_member(std::string_view key, std::string_view value) {
    if (key == "distributedInfo") {
      visit_members(value, [&](std::string_view field, std::string_view rank) {
        if (field == "rank") trace_.rank = json_integer(rank);
      });
    }
    JsonCursor devices(value);
    if ((key != "deviceProperties" && key != "computeProperties") || !devices.enter('[')) return;
    while (devices.next_element()) add_device(devices.value());
  }

  void add_device(std::string_view properties) {
    TraceDevice device{.id = std::ssize(trace_.devices)};
    visit_members(properties, [&](std::string_view key, std::string_view value) {
      const std::int64_t number = json_integer(value).value_or(0);
      if (key == "name") device.name = json_text(value);
      if (key == "id") device.id = number;
      if (key == "computeMajor" || key == "major") device.major = number;
      if (key == "computeMinor" || key == "minor") device.minor = number;
      if (key == "numSms") device.sms = number;
      if (key == "warpSize") device.warp_size = number;
      if (key == "totalGlobalMem") device.dram_bytes = number;
    });
    trace_.devices.push_back(std::move(device));
  }

  void add_event(const TraceEvent& event) {
    ++events_;
    if (json_unquoted(event.phase) != "X") return;
    const std::string_view name = json_unquoted(event.name);
    const EventKind kind = kind_of(json_unquoted(event.category));
    if (kind == EventKind::kernel || kind == EventKind::transfer) add_gpu_work(event, kind);
    if (kind == EventKind::op && is_gemm_operator(name)) add_gemm(event, name);
    // Every convolution passes through one of these, once.
    if (kind == EventKind::op && (name == "aten::convolution" || name == "aten::convolution_backward"))
      trace_.convolution_lines.push_back(stream_.line_at(&event.name.front()));
    if (kind == EventKind::launch && name.find("Launch") != std::string_view::npos) {
      HostSpan& launch = launches_.emplace_back(span_of(event));
      visit_members(event.args, [&](std::string_view key, std::string_view value) {
        if (key == "correlation") launch.id = json_integer(value).value_or(0);
      });
    }
  }

  HostSpan span_of(const TraceEvent& event) {
    key_.assign(json_unquoted(event.process)).append(" ").append(json_unquoted(event.thread));
    const double start_us = json_number(event.start_us).value_or(0);
    return {.thread = threads_.try_emplace(key_, static_cast<std::uint32_t>(threads_.size())).first->second,
            .start_us = start_us,
            .end_us = start_us + json_number(event.duration_us).value_or(0)};
  }

  void add_gemm(const TraceEvent& event, std::string_view name) {
    HostSpan& span = calls_.emplace_back(span_of(event));
    OperatorInputs inputs;
    visit_members(event.args, [&](std::string_view key, std::string_view value) {
      if (is_external_id(key)) span.id = json_integer(value).value_or(0);
      if (key == "Input Dims" || key == "Input dims") inputs.dims = value;
      if (key == "Input Strides") inputs.strides = value;
      if (key == "Input type") inputs.types = value;
    });
    trace_.gemms.push_back({.op = std::string(name),
                            .line = stream_.line_at(&event.name.front()),
                            .problem = operator_problem(name, inputs),
                            .has_types = !inputs.types.empty()});
  }

  void add_gpu_work(const TraceEvent& event, EventKind kind) {
    TraceKernel kernel{.device = small_count(event.process).value_or(0),
                       .start_us = json_number(event.start_us).value_or(0),
                       .duration_us = json_number(event.duration_us).value_or(-1)};
    KernelIds ids;
    const bool is_copy = kind == EventKind::transfer;
    visit_members(event.args, [&](std::string_view key, std::string_view value) {
      if (is_external_id(key)) ids.external = json_integer(value).value_or(0);
      if (key == "correlation") ids.correlation = json_integer(value).value_or(0);
      if (key == "device") kernel.device = small_count(value).value_or(kernel.device);
      if (key == "grid") kernel.grid = read_sides(value);
      if (key == "block") kernel.block = read_sides(value);
      if (key == "registers per thread") kernel.registers = small_count(value);
      if (key == "shared memory") kernel.shared_bytes = small_count(value);
      if (key == "est. achieved occupancy %") kernel.occupancy_pct = small_count(value);
    });
    if (kernel.duration_us < 0) {
      untimed_ += is_copy ? 0 : 1;
    } else if (is_copy) {
      trace_.transfers.push_back(
          {.device = kernel.device, .start_us = kernel.start_us, .duration_us = kernel.duration_us});
    } else {
      key_ = event.name;
      const auto [named, is_new] = names_.try_emplace(key_, static_cast<std::uint32_t>(names_.size()));
      if (is_new) trace_.kernel_names.push_back(json_text(event.name));
      kernel.name = named->second;
      trace_.kernels.push_back(kernel);
      kernel_ids_.push_back(ids);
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

  // A kernel belongs to the call during which it was launched. Where the trace lacks the launch, the kernel
  // names its operator by the external id.
  void link_kernels() {
    const std::vector<std::uint32_t> order = calls_in_time();
    std::unordered_map<std::int64_t, std::uint32_t> by_external_id;
    for (const std::uint32_t i : order) by_external_id.emplace(calls_[i].id, i);
    std::ranges::sort(launches_, {}, &HostSpan::id);
    const auto call_of = [&](const KernelIds& ids) -> std::optional<std::uint32_t> {
      const auto launch = std::ranges::lower_bound(launches_, ids.correlation, {}, &HostSpan::id);
      if (ids.correlation != 0 && launch != launches_.end() && launch->id == ids.correlation) {
        const auto after = std::ranges::upper_bound(
            order, std::pair(launch->thread, launch->start_us), {},
            [&](std::uint32_t i) { return std::pair(calls_[i].thread, calls_[i].start_us); });
        const HostSpan* call = after == order.begin() ? nullptr : &calls_[*(after - 1)];
        if (call != nullptr && call->thread == launch->thread)
          return launch->start_us <= call->end_us ? std::optional(*(after - 1)) : std::nullopt;
      }
      const auto found = by_external_id.find(ids.external);
      return ids.external == 0 || found == by_external_id.end() ? std::nullopt : std::optional(found->second);
    };
    for (std::size_t i = 0; i < kernel_ids_.size(); ++i) trace_.kernels[i].gemm = call_of(kernel_ids_[i]);
  }

  JsonStream stream_;
  TorchTrace trace_;
  std::deque<HostSpan> calls_;        // Beside the trace's `gemms`.
  std::deque<KernelIds> kernel_ids_;  // Beside its `kernels`.
  std::vector<HostSpan> launches_;
  std::unordered_map<std::string, std::uint32_t> names_;
  std::unordered_map<std::string, std::uint32_t> threads_;
  std::string key_;  // Kept for its capacity.
  std::int64_t events_ = 0;
  std::int64_t untimed_ = 0;
};

}  // namespace

const TraceDevice* device_of(const TorchTrace& trace, std::int64_t id) {
  if (trace.devices.empty()) return nullptr;
  // ROCm numbers the CPUs too, so a kernel's device may be past the end of the list.
  const auto device = std::ranges::find(trace.devices, id, &TraceDevice::id);
  return device == trace.devices.end() ? &trace.devices.front() : &*device;
}

bool is_torch_trace(std::string_view opening) {
  const auto has = [&](std::string_view key) { return opening.find(key) != std::string_view::npos; };
  opening = trim(opening);
  if (opening.starts_with('[')) return has("\"ph\"") && has("\"ts\"");
  return opening.starts_with('{') && (has("\"traceEvents\"") || has("\"deviceProperties\"") ||
                                      has("\"distributedInfo\"") || has("\"record_shapes\""));
}

Result<TorchTrace> read_torch_trace(TextSource& source) { return TraceReader(source).read(); }

}  // namespace rooftile
