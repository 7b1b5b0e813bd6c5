#include "cli/file_bytes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

#include "cli/output.hpp"
#include "cli/progress.hpp"

namespace rooftile::cli {
namespace {

tl::unexpected<Error> unreadable() {
  return fail(ErrorCode::bad_input, "",
              fmt::format("Cannot read it: {}. Check the path.", std::strerror(errno)));
}

// zlib passes a file that is not gzip through as it is.
class FileBytes {
 public:
  FileBytes(gzFile file, std::string path, std::int64_t size)
      : file_(file, gzclose), path_(std::move(path)), size_(size) {}

  Result<std::size_t> read(std::span<char> buffer) {
    if (is_surely_too_long()) {
      return fail(ErrorCode::limit_exceeded, "",
                  fmt::format("This is over the limit of {} MiB for a file{}. Split it.", kMaxFileBytes >> 20,
                              gzdirect(file_.get()) == 1 ? "" : ", once decompressed"));
    }
    const int count = gzread(file_.get(), buffer.data(), static_cast<unsigned>(buffer.size()));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    cut_off_ = cut_off_ || status == Z_BUF_ERROR;  // The next read may clear the status.
    if (count > 0) {
      progress_.show([this] { return progress_text(); });
      return static_cast<std::size_t>(count);
    }
    if (status == Z_ERRNO) return unreadable();
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    progress_.erase();
    if (count < 0) return fail(ErrorCode::bad_input, "", "Its gzip data is damaged. Copy or write it again.");
    if (cut_off_)
      print_warnings(std::array{fmt::format("{}: Its gzip data is cut off, so its end is missing.", path_)});
    return 0;
  }

 private:
  // Looks for a byte past the limit, once, if the file's size and its compression so far point to one. That
  // is a seek in a plain file, and decompression without parsing in gzip. The opening is always given, so
  // that a large file of another kind is still named as such, or passed over in a folder.
  bool is_surely_too_long() {
    gzFile file = file_.get();
    const z_off_t given = gztell(file);
    if (size_ == 0 || looked_ahead_ || std::cmp_less(given, kOpeningBytes)) return false;
    const double growth = static_cast<double>(given) / static_cast<double>(gzoffset(file));
    if (std::max(growth, 1.0) * static_cast<double>(size_) <= static_cast<double>(kMaxFileBytes))
      return false;
    looked_ahead_ = true;
    if (gzseek(file, kMaxFileBytes, SEEK_SET) < 0) return false;
    if (char beyond = 0; gzread(file, &beyond, 1) == 1) return true;
    gzclearerr(file);  // Any damage is met again, in its turn.
    gzseek(file, given, SEEK_SET);
    return false;
  }

  [[nodiscard]] std::string progress_text() const {
    const std::string share = size_ > 0 ? fmt::format(", {}%", 100 * gzoffset(file_.get()) / size_) : "";
    return fmt::format("Reading: {} MB{}", gztell(file_.get()) / 1'000'000, share);
  }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::string path_;
  std::int64_t size_;  // 0 for a pipe.
  bool cut_off_ = false;
  bool looked_ahead_ = false;
  LateProgress progress_;
};

}  // namespace

std::string shown_name(const std::string& path) { return path == "-" ? "standard input" : path; }

Result<ByteSource> open_bytes(const std::string& path) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return unreadable();
  struct stat status{};
  fstat(descriptor, &status);
  gzFile file = gzdopen(descriptor, "rb");
  if (file == nullptr) {
    close(descriptor);
    return unreadable();
  }
  gzbuffer(file, kOpeningBytes / 2);  // Reads of twice this bypass its buffer.
  const auto bytes =
      std::make_shared<FileBytes>(file, shown_name(path), S_ISREG(status.st_mode) ? status.st_size : 0);
  return [bytes](std::span<char> buffer) { return bytes->read(buffer); };
}

}  // namespace rooftile::cli
