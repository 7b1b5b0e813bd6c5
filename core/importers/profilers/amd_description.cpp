// The files that describe an AMD GPU: rocprof-compute's sysinfo.csv and roofline.csv, and rocprofv3's
// agent_info.csv.
#include <string>

#include "core/importers/profilers/format.hpp"
#include "core/importers/profilers/rows.hpp"

namespace rooftile {
namespace {

using DescriptionKind = AmdDescription::Kind;

std::optional<DescriptionKind> description_kind_of(const TableHeader& header) {
  if (find_column(header, {"cupergpu", "numcu"}) && find_column(header, {"gpuarch", "gpusoc"}))
    return DescriptionKind::sysinfo;
  if (find_column(header, {"hbmbw"}) && find_column(header, {"l2bw"})) return DescriptionKind::roofline;
  if (find_column(header, {"agenttype"}) && find_column(header, {"simdcount", "cucount"}))
    return DescriptionKind::agents;
  return std::nullopt;
}

bool is_amd_description_header(const TableHeader& header) { return description_kind_of(header).has_value(); }

AmdSystem read_system(const TableHeader& header, const Cells& row, DescriptionKind kind) {
  AmdSystem system;
  if (kind != DescriptionKind::roofline) {
    for (std::size_t i = 0; i < header.keys.size(); ++i) describe_system(system, header.keys[i], row[i]);
    system.gpu.key = cell_at(row, find_column(header, {"logicalnodeid", "nodeid"}));
    return system;
  }
  const auto bytes_per_s = [&](std::string_view key) {
    const auto printed = real_of(cell_at(row, find_column(header, {key})), header.numbers);
    return in_base_units(printed.value_or(kNotKnown), 1e9);
  };
  if (bytes_per_s("hbmbw") > 0) system.gpu.measured_dram_bytes_per_s = bytes_per_s("hbmbw");
  system.measured_l2_bytes_per_s = bytes_per_s("l2bw");
  return system;
}

Result<Imported> read_amd_description_file(const ImportInput& input) {
  AmdDescription description{.kind = description_kind_of(input.header).value_or(DescriptionKind::sysinfo)};
  const auto bind = [&](const TableHeader& header) {
    return RowReader{.read = [&description, header](const Cells& row) -> Result<void> {
      if (!has_folded(cell_at(row, find_column(header, {"agenttype"})), "cpu"))
        description.systems.push_back(read_system(header, row, description.kind));
      return {};
    }};
  };
  if (const auto read_rows = visit_rows(input.source, input.header, bind); !read_rows)
    return fail(read_rows.error());
  if (!description.systems.empty()) return description;
  return fail(ErrorCode::unknown_format, "",
              "This should describe an AMD GPU, but it has no whole row for one.");
}

}  // namespace

// The second spelling of each is Omniperf's, and the third rocprofv3's.
void describe_system(AmdSystem& system, std::string_view key, std::string_view value) {
  const auto number = [&] { return real_of(value).value_or(kNotKnown); };
  const bool is_arch = has_folded(value.substr(0, 3), "gfx");
  if (is_arch && is_listed(key, "gpuarch gpusoc name"))
    system.gpu.arch = fold_name(value.substr(0, value.find(':')));
  if (!is_arch && !is_absent(value) && is_listed(key, "gpumodel name productname")) system.gpu.name = value;
  if (is_listed(key, "cupergpu numcu cucount") && number() > 0) system.gpu.sms = count_of_cell(value);
  if (is_listed(key, "maxsclk sclk maxengineclkfcompute")) system.clock_hz = in_base_units(number(), 1e6);
  if (is_listed(key, "numxcd numxcc") && number() >= 1) system.xcds = number();
  if (is_listed(key, "gpuchipid chipid deviceid")) system.chip_id = number();
  if (key == "hbmbw") system.dram_bytes_per_s = in_base_units(number(), 1e9);
}

const ProfilerFormat kAmdDescriptionFormat{.is_header = is_amd_description_header,
                                           .read = read_amd_description_file};

}  // namespace rooftile
