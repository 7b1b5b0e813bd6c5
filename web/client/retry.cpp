#include "web/client/retry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <random>
#include <utility>

#include "core/io/json_fields.hpp"

namespace rooftile {
namespace {

using Seconds = RetryingClient::Seconds;

constexpr Seconds kFirstWait{0.5};
constexpr Seconds kLongestBackOff{30};
// A server that wants longer is obeyed by not asking again.
constexpr Seconds kLongestWait{120};
constexpr std::size_t kMaxQuotedBytes = 500;

// 501 and 507 are left out: they need an operator.
bool is_transient(const Exchange& exchange) {
  if (!exchange) return exchange.error().is_transient;
  const int status = exchange->status;
  return status == 408 || status == 429 || status == 500 || (status >= 502 && status <= 504);
}

// Retry-After holds seconds or a date.
Seconds asked_wait(const HttpResponse& response, RetryingClient::Time now) {
  const std::string text = header_of(response.headers, "retry-after");
  if (text.find_first_not_of("0123456789") == std::string::npos)
    return Seconds(std::strtod(text.c_str(), nullptr));
  std::tm date{};
  if (strptime(text.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &date) == nullptr) return {};
  return Seconds(static_cast<double>(timegm(&date))) - now.time_since_epoch();
}

// Up to a quarter is added at random, so that the machines of a cluster do not all come back together.
Seconds back_off(int attempt) {
  std::random_device entropy;
  const double jitter = std::uniform_real_distribution(1.0, 1.25)(entropy);
  return std::min(kFirstWait * std::exp2(attempt), kLongestBackOff) * jitter;
}

}  // namespace

std::string describe_answer(const Url& url, const HttpResponse& response) {
  std::string message;
  if (const auto document = parse_json(response.body)) {
    std::optional<Error> ignored;
    JsonFields fields(**document, ignored);
    message = fields.has_object("error") ? fields.object("error").text("message") : fields.text("error");
  }
  return fmt::format("{} answered {}{}", url.authority(), response.status,
                     message.empty() ? "." : ": " + message.substr(0, kMaxQuotedBytes));
}

Result<HttpResponse> RetryingClient::fetch(const OutgoingRequest& request) const {
  for (int attempt = 0;; ++attempt) {
    Exchange exchange = send(request);
    const Seconds wait = std::max(back_off(attempt), exchange ? asked_wait(*exchange, now()) : Seconds{});
    const bool again = is_transient(exchange) && attempt < retries;
    if (again && wait > kLongestWait)
      note(fmt::format("{} asks to be left for {:.0f} s, which is too long to wait.", request.url.authority(),
                       wait.count()));
    if (!again || wait > kLongestWait) {
      if (!exchange) return fail(ErrorCode::failed, "", exchange.error().message);
      return *std::move(exchange);
    }
    const std::string cause = exchange ? describe_answer(request.url, *exchange) : exchange.error().message;
    note(fmt::format("{} Retry {} of {} in {:.1f} s.", cause, attempt + 1, retries, wait.count()));
    sleep(wait);
  }
}

}  // namespace rooftile
