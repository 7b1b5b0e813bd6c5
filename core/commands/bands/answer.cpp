// The request `bands`.
#include <optional>
#include <vector>

#include "core/commands/bands/request.hpp"
#include "core/commands/request.hpp"

namespace rooftile {
namespace {

struct BandsRequest {
  BandsArgs args;
  FileArgs inputs;

  void add_fields(FieldTable& table) {
    args.add_fields(table);
    inputs.add_fields(table);
    const auto read = [this](JsonFields& json, std::string_view key) {
      inputs.files.push_back(memory_file("", json.has_object(key) ? json.as_json(key) : json.text(key)));
      return Result<void>();
    };
    table.add_key(
        "network",
        {.read_json = read, .schema = R"({"type": ["string", "object"], "tsType": "string | object"})"},
        "The network, as an object or as its text");
  }
};

Result<std::string> answer_bands(const BandsRequest& request, const Host& host) {
  const std::vector<InputFile> files = request.inputs.all(host);
  if (files.size() > 1)
    return fail(ErrorCode::bad_input, "files", "files holds more than one network. Give one.");
  const auto answer = [&](const Profile* profile) {
    return query_bands(files.empty() ? nullptr : files.data(), profile, request.args)
        .map([](const BandReport& report) { return bands_json(report, JsonLayout::compact); });
  };
  if (!request.args.device) return answer(nullptr);
  return find_device(request.args.device).and_then([&](const Profile& profile) { return answer(&profile); });
}

}  // namespace

CommandFolder bands_folder() {
  return {{json_command<BandsRequest, answer_bands>("bands", "BandsSettings")}, bands_reports()};
}

}  // namespace rooftile
