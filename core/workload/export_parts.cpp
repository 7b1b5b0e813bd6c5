#include "core/workload/export_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/base/lists.hpp"
#include "core/base/text.hpp"

namespace rooftile {

void ExportParts::add(Result<Export> part, const std::string& prefix, std::int64_t shapes) {
  if (!part) {
    left_out_ += shapes;
    if (!refusal_) refusal_ = part.error();
    return;
  }
  for (ExportFile& file : part->files)
    whole_.files.push_back({.name = prefix + file.name, .text = std::move(file.text)});
  std::ranges::copy(part->configs, std::back_inserter(whole_.configs));
  std::ranges::move(part->gains, std::back_inserter(whole_.gains));
  if (!part->variable.empty()) whole_.variable = part->variable;
  for (const std::string& sentence : part->notes) note(sentence);
}

void ExportParts::note(const std::string& sentence) { add_once(whole_.notes, sentence); }

Result<Export> ExportParts::finish() && {
  if (!refusal_) return std::move(whole_);
  if (whole_.files.empty()) return fail(*refusal_);
  note(fmt::format("{} left out. The first: {}", count_of(left_out_, "shape"), refusal_->message));
  return std::move(whole_);
}

}  // namespace rooftile
