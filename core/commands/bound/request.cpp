#include "core/commands/bound/request.hpp"

#include "core/commands/rank/request.hpp"

namespace rooftile {
namespace {

Result<double> parse_share(std::string_view text, const std::string& field) {
  if (!text.ends_with('%')) return parse_real(text, field);
  return parse_real(trim(text.substr(0, text.size() - 1)), field).map([](double percent) {
    return percent / 100;
  });
}

Result<double> parse_amount(std::string_view text, const std::string& field) {
  return parse_real(text, field);
}

DType default_dtype(const Device& device) {
  if (device.is_cpu()) return DType::fp32;
  return device.value(FigureId::matrix_bf16_ops_per_s) ? DType::bf16 : DType::fp16;
}

Result<BoundRequest> read_bound_request(const BoundSettings& settings, const Device& device) {
  if (trim(settings[BoundKey::flops]).empty() && trim(settings[BoundKey::bytes]).empty()) {
    return fail(ErrorCode::bad_input, "flops", "Give the work: its operations (flops), its bytes, or both.");
  }
  BoundRequest request{.dtype = default_dtype(device)};
  std::optional<Error> fault;
  const auto read = [&](BoundKey key, auto& field, auto parse) {
    const std::string_view text = trim(settings[key]);
    if (text.empty() || fault) return;
    if (const auto value = parse(text, std::string(name_of(key)))) {
      field = *value;
    } else {
      fault = value.error();
    }
  };
  read(BoundKey::dtype, request.dtype, parse_dtype);
  read(BoundKey::acc_dtype, request.acc_dtype, parse_dtype);
  read(BoundKey::flops, request.operations, parse_amount);
  read(BoundKey::bytes, request.bytes, parse_amount);
  read(BoundKey::footprint, request.footprint_bytes, parse_amount);
  read(BoundKey::access, request.access, parse_name<Access>);
  read(BoundKey::cache, request.cache, parse_name<CacheState>);
  read(BoundKey::compute_threshold, request.compute_threshold, parse_share);
  read(BoundKey::memory_threshold, request.memory_threshold, parse_share);
  if (fault) return fail(*fault);
  return request;
}

std::string command_line(const Settings& device, const BoundSettings& settings) {
  std::string line = "rooftile bound" + device_words(device);
  for (const BoundKey key : all_of<BoundKey>()) line += option_words(option_of(key), settings[key]);
  return line;
}

}  // namespace

Result<BoundReport> query_bound(const Profile& profile, const Settings& device,
                                const BoundSettings& settings) {
  auto changed = read_overrides(profile, device);
  if (!changed) return fail(changed.error());
  const auto request = read_bound_request(settings, changed->device);
  if (!request) return fail(request.error());
  return find_bound(*changed, *request).map([&](const Bound& bound) {
    return BoundReport{.device = changed->device,
                       .request = *request,
                       .bound = bound,
                       .command_line = command_line(device, settings)};
  });
}

}  // namespace rooftile
