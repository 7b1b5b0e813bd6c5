// The core as one function from JSON to JSON, for the WASM binding. docs/json.md describes both sides.
#pragma once

#include <rooftile/rooftile.hpp>
#include <span>
#include <string>
#include <string_view>

#include "core/commands/request.hpp"
#include "core/commands/workload/session.hpp"
#include "core/io/input_file.hpp"

namespace rooftile {

// Those of every folder.
CommandFolder all_json_commands();

// As `ask_json`, for a request that reads files too large to be part of it.
std::string answer_json_with_files(std::string_view request, std::span<const InputFile> files);

// The same, for a host that keeps a workload's plan between requests, and has its own way to run long work.
std::string answer_json_in_session(std::string_view request, std::span<const InputFile> files,
                                   WorkloadSession& session, const ParallelFor& run,
                                   KeptMemos* memos = nullptr);

}  // namespace rooftile
