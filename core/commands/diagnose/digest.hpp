// The few figures of a diagnosis that a link carries. Diagnosing them again gives the same verdicts, so a
// link holds no sentence or command of its own.
#pragma once

#include "core/commands/diagnose/request.hpp"
#include "core/io/json_fields.hpp"

namespace rooftile {

// The first kernels in full and the rest in sum, for the run and for its baseline. No file's name is in it.
std::string digest_json(const DiagnosisReport& report);

// Sets the query's `run` and `baseline_run`.
void read_digest(JsonFields digest, DiagnoseQuery& query);

}  // namespace rooftile
