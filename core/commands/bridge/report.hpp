// A sweep's predicted or measured coverage, for the command line and the page alike.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/bridge/sweep_files.hpp"
#include "core/commands/report_parts.hpp"
#include "core/io/json.hpp"
#include "core/io/text_sink.hpp"

namespace rooftile::bridge {

struct Report {
  Sweep sweep;
  std::vector<Judgement> judgements;  // Those that need attention come first.
  Tally total;
  std::map<Group, Tally> groups;  // Of the runnable shapes.
  std::string answer;
  // These are for the page, and empty on the command line.
  std::string command_line;  // That asks the same.
  std::string folder;        // The sweep's; empty for merged results alone.
};

Report make_report(Sweep sweep);

// Whether it is worth a line of its own in a summary.
bool needs_attention(const Report& report, const Judgement& judgement);

// What to say of it: the outcome's reason, or before any run the prediction's.
std::string remark_of(const Report& report, const Judgement& judgement);

// With the first `most_shapes` judgements. `files` are listed by name, and with their text if `with_text` is
// set.
void write_report_json(const Report& report, std::size_t most_shapes, std::span<const SweepFile> files,
                       bool with_text, JsonLayout layout, const TextSink& sink);

}  // namespace rooftile::bridge

namespace rooftile {

std::vector<CommandReport> bridge_reports();

}  // namespace rooftile
