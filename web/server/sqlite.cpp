#include "web/server/sqlite.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <cerrno>
#include <chrono>
#include <system_error>
#include <thread>
#include <utility>

#include "host/environment.hpp"
#include "web/server/installation.hpp"

namespace rooftile {
namespace {

namespace fs = std::filesystem;

// Waits some 5 s for another process to finish with the file. SQLite's own wait looks ten times a second,
// and would rarely catch the gap between two commits of a busy server.
int wait_for_lock(void* /*context*/, int tries) {
  constexpr int kMaxTries = 20'000;
  std::this_thread::sleep_for(std::chrono::microseconds(200));
  return tries < kMaxTries ? 1 : 0;
}

// 3.12 brought synchronous=EXTRA and sqlite3_system_errno; an older library lacks that symbol.
StoreError no_library(std::string_view detail) {
  return {StoreFault::no_library,
          fmt::format("The profile store needs SQLite 3.12 or later ({}). Install libsqlite3-0 or "
                      "sqlite-libs, or name a libsqlite3.so in ROOFTILE_SQLITE.",
                      detail)};
}

std::vector<fs::path> library_paths() {
  if (const std::string named = environment_variable("ROOFTILE_SQLITE"); !named.empty()) return {named};
  const fs::path system = "libsqlite3.so.0";
  const fs::path carried = find_with_program({"lib/rooftile" / system, "../lib/rooftile" / system});
  return carried.empty() ? std::vector{system} : std::vector{carried, system};
}

void* load_library() {
  for (const fs::path& path : library_paths()) {
    if (void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  }
  throw no_library(dlerror());
}

// Converts to whichever function it initialises.
struct Symbol {
  void* library;
  const char* name;

  template <class Function>
  operator Function*() const {  // NOLINT(google-explicit-constructor): the conversion is its purpose.
    void* const address = dlsym(library, name);
    if (address == nullptr) throw no_library(fmt::format("this one lacks {}", name));
    return reinterpret_cast<Function*>(address);
  }
};

struct Functions {
  void* library = load_library();
  decltype(&sqlite3_open_v2) open = Symbol{library, "sqlite3_open_v2"};
  decltype(&sqlite3_close) close = Symbol{library, "sqlite3_close"};
  decltype(&sqlite3_busy_handler) busy_handler = Symbol{library, "sqlite3_busy_handler"};
  decltype(&sqlite3_exec) exec = Symbol{library, "sqlite3_exec"};
  decltype(&sqlite3_prepare_v2) prepare = Symbol{library, "sqlite3_prepare_v2"};
  decltype(&sqlite3_bind_int64) bind_int64 = Symbol{library, "sqlite3_bind_int64"};
  decltype(&sqlite3_bind_text) bind_text = Symbol{library, "sqlite3_bind_text"};
  decltype(&sqlite3_step) step = Symbol{library, "sqlite3_step"};
  decltype(&sqlite3_column_count) column_count = Symbol{library, "sqlite3_column_count"};
  decltype(&sqlite3_column_blob) column_blob = Symbol{library, "sqlite3_column_blob"};
  decltype(&sqlite3_column_bytes) column_bytes = Symbol{library, "sqlite3_column_bytes"};
  decltype(&sqlite3_finalize) finalize = Symbol{library, "sqlite3_finalize"};
  decltype(&sqlite3_extended_errcode) error_code = Symbol{library, "sqlite3_extended_errcode"};
  decltype(&sqlite3_errmsg) error_message = Symbol{library, "sqlite3_errmsg"};
  decltype(&sqlite3_system_errno) system_errno = Symbol{library, "sqlite3_system_errno"};
};

const Functions& sqlite() {
  static const Functions functions;
  return functions;
}

int bind_value(sqlite3_stmt* statement, int place, const SqlValue& value) {
  const auto* text = std::get_if<std::string_view>(&value);
  if (text == nullptr) return sqlite().bind_int64(statement, place, std::get<std::int64_t>(value));
  return sqlite().bind_text(statement, place, text->empty() ? "" : &text->front(),
                            static_cast<int>(text->size()), SQLITE_STATIC);
}

SqlRow read_row(sqlite3_stmt* statement) {
  SqlRow row;
  for (int column = 0; column < sqlite().column_count(statement); ++column) {
    const auto* bytes = static_cast<const char*>(sqlite().column_blob(statement, column));
    row.emplace_back(bytes == nullptr ? "" : bytes, sqlite().column_bytes(statement, column));
  }
  return row;
}

}  // namespace

StoreError damaged_store(const fs::path& file, std::string_view detail) {
  return {StoreFault::damaged,
          fmt::format("The store {} is damaged ({}). It was left as it is. Move it aside, and put a backup "
                      "in its place or start afresh.",
                      file.string(), detail)};
}

StoreError unwritable_store(const fs::path& path, std::string_view detail) {
  return {
      StoreFault::unwritable,
      fmt::format("Cannot write {}: {}. Make it writable, or choose another folder.", path.string(), detail)};
}

Database::Database(fs::path file) : file_(std::move(file)) {
  sqlite3* handle = nullptr;
  // An absolute path cannot pass for a URI or for ":memory:". A file that may not be written opens to read.
  const int status = sqlite().open(fs::absolute(file_).c_str(), &handle,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  handle_.reset(handle, sqlite().close);
  if (status != SQLITE_OK) throw last_error();
  sqlite().busy_handler(handle, wait_for_lock, nullptr);
}

std::vector<SqlRow> Database::run(const std::string& sql, std::initializer_list<SqlValue> values) {
  sqlite3_stmt* statement = nullptr;
  if (sqlite().prepare(handle_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) throw last_error();
  const std::unique_ptr<sqlite3_stmt, decltype(Functions::finalize)> owner(statement, sqlite().finalize);
  int place = 0;
  for (const SqlValue& value : values) {
    if (bind_value(statement, ++place, value) != SQLITE_OK) throw last_error();
  }
  std::vector<SqlRow> rows;
  for (int status = sqlite().step(statement); status != SQLITE_DONE; status = sqlite().step(statement)) {
    if (status != SQLITE_ROW) throw last_error();
    rows.push_back(read_row(statement));
  }
  return rows;
}

std::string Database::value(const std::string& sql, std::initializer_list<SqlValue> values) {
  std::vector<SqlRow> rows = run(sql, values);
  return rows.empty() ? "" : std::move(rows.front().front());
}

// It fails, harmlessly, where the error has already ended the transaction.
void Database::roll_back() { sqlite().exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr); }

StoreError Database::last_error() const {
  const int extended = sqlite().error_code(handle_.get());
  const int code = extended & 0xff;
  const int cause =
      code == SQLITE_IOERR || code == SQLITE_CANTOPEN ? sqlite().system_errno(handle_.get()) : 0;
  const std::string detail =
      cause != 0 ? std::generic_category().message(cause) : sqlite().error_message(handle_.get());
  // SQLite reports a quota or a limit on file size as a failed write, and may lose the cause on rolling back.
  if (code == SQLITE_FULL || extended == SQLITE_IOERR_WRITE || cause == ENOSPC || cause == EDQUOT) {
    return {StoreFault::full,
            fmt::format("Cannot write {}: the disk is full, or a limit on its size is reached ({}). "
                        "Nothing stored is lost. Make room, and try again.",
                        file_.string(), detail)};
  }
  if (code == SQLITE_BUSY || code == SQLITE_LOCKED) {
    return {StoreFault::busy,
            fmt::format("Another program keeps {} locked. Try again when it has finished.", file_.string())};
  }
  if (code == SQLITE_READONLY || code == SQLITE_PERM || code == SQLITE_CANTOPEN)
    return unwritable_store(file_, detail);
  // Our statements are fixed, so SQLITE_ERROR means that a table or a column has gone.
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
    return damaged_store(file_, detail);
  return {StoreFault::failing, fmt::format("Cannot use {}: {}. Check its disk.", file_.string(), detail)};
}

}  // namespace rooftile
