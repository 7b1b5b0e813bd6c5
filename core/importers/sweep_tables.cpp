#include "core/importers/sweep_tables.hpp"

#include <algorithm>
#include <initializer_list>

namespace rooftile::bridge {
namespace {

bool has_all(const TableHeader& header, std::initializer_list<std::string_view> names) {
  return std::ranges::all_of(names, [&](std::string_view name) { return header.has(name); });
}

}  // namespace

bool is_index_header(const TableHeader& header) {
  return has_all(header, {"shape_name", "dtype", "layout", "M", "N", "K", "status", "problem_idx"});
}

bool is_results_header(const TableHeader& header) {
  return has_all(header, {"kernel", "problem_idx", "M", "N", "K", "latency_ms", "tflops", "verified"});
}

bool is_master_header(const TableHeader& header) {
  return has_all(header,
                 {"shape_name", "dtype", "layout", "M", "N", "K", "status", "kernels_ok", "verified_count"});
}

bool is_index(std::string_view opening) { return find_header(opening, is_index_header).has_value(); }

bool is_results(std::string_view opening) {
  return find_header(opening, is_results_header).has_value() || is_master(opening);
}

bool is_master(std::string_view opening) { return find_header(opening, is_master_header).has_value(); }

}  // namespace rooftile::bridge
