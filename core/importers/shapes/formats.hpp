// The importers of shapes. A format is a file, and a line of a table in import.cpp or logs.cpp.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/importers/shapes/import.hpp"

namespace rooftile::shapes {

// Files that have one structure from end to end. Each fails with `unknown_format` if the file lacks it.
Result<ShapeFile> read_merged(TextSource& source, const ShapeOptions& options, const RecordSink& sink);
Result<ShapeFile> read_trace(TextSource& source, const ShapeOptions& options, const RecordSink& sink);
Result<ShapeFile> read_model(TextSource& source, const ShapeOptions& options, const RecordSink& sink);
Result<ShapeFile> read_cutlass(TextSource& source, const ShapeOptions& options, const RecordSink& sink);
Result<ShapeFile> read_averages(TextSource& source, const ShapeOptions& options, const RecordSink& sink);
Result<ShapeFile> read_table(TextSource& source, const ShapeOptions& options, const RecordSink& sink);
Result<ShapeFile> read_list(TextSource& source, const ShapeOptions& options, const RecordSink& sink);
Result<ShapeFile> read_log(TextSource& source, const ShapeOptions& options, const RecordSink& sink);

bool is_merged(std::string_view opening);
bool is_model(std::string_view opening);
bool is_cutlass(std::string_view opening);
bool is_table(std::string_view opening);
bool is_list(std::string_view opening);
bool is_log(std::string_view opening);

struct LogRecord {
  std::int64_t line = 0;
  Result<GemmRecord> record;
  bool from_cublas = false;  // Or from cuBLASLt, so that it is no call of AMD's libraries.
  bool is_total = false;     // A profile's count of the calls that its program has made.
};
using LogRecords = std::vector<LogRecord>;

// Finds one tool's records among the lines of a log, which may hold anything else.
class LogReader {
 public:
  virtual ~LogReader() = default;

  // True if the line is this tool's, so that no other reader need see it.
  virtual bool read(std::string_view line, std::int64_t number, LogRecords& found) = 0;
  // It sees the line after one of its own before any other reader does. True if that goes on with the record.
  virtual bool resume(std::string_view /*line*/, LogRecords& /*found*/) { return false; }
  virtual void finish(LogRecords& /*found*/) {}
};

std::unique_ptr<LogReader> bench_output_reader();
std::unique_ptr<LogReader> tunableop_reader();
std::unique_ptr<LogReader> blas_yaml_reader();
std::unique_ptr<LogReader> bench_command_reader();
std::unique_ptr<LogReader> lt_log_reader();
std::unique_ptr<LogReader> cublas_log_reader();
std::unique_ptr<LogReader> inductor_reader();
std::unique_ptr<LogReader> listed_shape_reader();
std::unique_ptr<LogReader> table_in_log_reader();

}  // namespace rooftile::shapes
