#include "core/io/decoding.hpp"

#include <memory>
#include <optional>
#include <utility>

#include "core/base/rapidjson.hpp"
#include "core/io/binary_files.hpp"

namespace rooftile {
namespace {

// NOLINTBEGIN(readability-identifier-naming): RapidJSON calls these by name.

struct ByteStream {
  using Ch = char;

  [[nodiscard]] const char* Peek4() const { return buffer.size() >= 4 ? buffer.data() : nullptr; }
  char Take() {
    if (place == buffer.size() && !ended) refill();
    overrun = place == buffer.size();
    return overrun ? '\0' : buffer[place++];
  }

  // A pipe gives less at a time than a file, and must give the same pieces.
  void refill() {
    buffer.resize(kOpeningBytes);
    std::size_t filled = place = 0;
    while (filled < buffer.size() && !ended) {
      const auto count = source(std::span(buffer).subspan(filled));
      if (!count) fault = count.error();
      ended = count.value_or(0) == 0;
      filled += count.value_or(0);
    }
    buffer.resize(filled);
    total += static_cast<std::int64_t>(filled);
    if (total <= kMaxFileBytes) return;
    fault = {.code = ErrorCode::limit_exceeded,
             .message = "This is over the limit of 512 MiB for a file. Split it."};
  }

  ByteSource source;
  std::string buffer;
  std::size_t place = 0;
  std::int64_t total = 0;
  bool ended = false;    // The buffer holds the last bytes.
  bool overrun = false;  // A byte was taken past them.
  std::optional<Error> fault;
};

struct StringSink {
  using Ch = char;
  void Put(char letter) const { *text += letter; }
  std::string* text;
};

// NOLINTEND(readability-identifier-naming)

class Decoding {
 public:
  explicit Decoding(ByteStream bytes) : bytes_(std::move(bytes)), units_(bytes_) {}

  Result<bool> append(std::string& text) {
    const bool is_utf8 = units_.GetType() == rapidjson::kUTF8;
    const std::string& piece = is_utf8 ? next_bytes() : next_converted();
    if (bytes_.fault) return fail(*bytes_.fault);
    if (piece.find('\0') != std::string::npos) {
      return fail(
          ErrorCode::unknown_format, "",
          "This is a binary file, or a damaged one: it holds NUL bytes. Give a text file, such as CSV, "
          "JSON or a log.");
    }
    append_lines(piece, text);
    return is_utf8 ? !bytes_.ended : !bytes_.overrun;
  }

 private:
  const std::string& next_bytes() {
    if (std::exchange(begun_, true)) bytes_.refill();
    return bytes_.buffer;
  }

  const std::string& next_converted() {
    converted_.clear();
    for (StringSink sink{&converted_}; converted_.size() < kOpeningBytes && !bytes_.overrun;) {
      if (!rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(units_, sink))
        converted_ += "\uFFFD";
    }
    return converted_;
  }

  // Windows turns a CRLF that was written in text mode into CR CR LF; the extra line is blank, and harmless.
  void append_lines(const std::string& piece, std::string& text) {
    if (!after_return_ && piece.find('\r') == std::string::npos) {
      text += piece;
      return;
    }
    for (const char letter : piece) {
      if (letter != '\n' || !after_return_) text += letter == '\r' ? '\n' : letter;
      after_return_ = letter == '\r';
    }
  }

  ByteStream bytes_;
  rapidjson::AutoUTFInputStream<unsigned, ByteStream> units_;
  std::string converted_;
  bool begun_ = false;
  bool after_return_ = false;
};

}  // namespace

ByteSource memory_source(std::string_view bytes) {
  return [bytes](std::span<char> buffer) mutable -> Result<std::size_t> {
    const std::size_t count = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(count);
    return count;
  };
}

Result<Decoder> make_decoder(ByteSource bytes) {
  ByteStream stream{.source = std::move(bytes)};
  stream.refill();
  if (stream.fault) return fail(*stream.fault);
  if (const auto advice = advice_on_binary(stream.buffer))
    return fail(ErrorCode::unknown_format, "", std::string(*advice));
  return [decoding = std::make_shared<Decoding>(std::move(stream))](std::string& text) {
    return decoding->append(text);
  };
}

}  // namespace rooftile
