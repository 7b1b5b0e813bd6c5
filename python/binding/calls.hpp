// What the Python module calls. None of it knows Python, so it is compiled once for every release of that.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <rooftile/rooftile.hpp>

namespace rooftile::python {

// A request's keys, each with its value as it would be typed.
using Options = std::vector<std::pair<std::string, std::string>>;

struct LoadedDevice {
  Profile profile;
  Estimator estimator;

  // `source` is as for `load_profile`. The options are the overrides, such as `sms`.
  static Result<LoadedDevice> load(const std::string& source, const Options& options);

  [[nodiscard]] std::string profile_json() const;
};

// A caller's config as text, and whether it is a whole `triton.Config`. What that leaves out takes Triton's
// default, and what any other does takes the family's.
using ConfigText = std::pair<std::string, bool>;

// A library's tile is not known, so the configs in its answers only stand in.
template <class Item>
struct Answers {
  std::vector<Item> items;
  bool has_known_tile = true;
};

// The options of a ranking, read once. A GEMM's sizes come with each call, and a layer's are among the
// options.
class Question {
 public:
  using Sizes = std::optional<std::array<std::string, 3>>;

  static Result<Question> about_gemm(const LoadedDevice& device, const Options& options);
  static Result<Question> about_moe(const LoadedDevice& device, const Options& options);

  [[nodiscard]] Result<Answers<Timed>> shortlist(const Sizes& sizes) const;
  [[nodiscard]] Result<Answers<ScoredConfig>> score(const Sizes& sizes,
                                                    std::span<const ConfigText> configs) const;

  // These two are for a GEMM.
  [[nodiscard]] Result<PreparedConfigs> prepare(std::span<const ConfigText> configs) const;
  [[nodiscard]] Result<std::vector<GivenConfig>> best(const PreparedConfigs& configs,
                                                      const Sizes& sizes) const;

 private:
  struct State;
  explicit Question(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

// As the core's InputFile, whose header is private.
struct Stream {
  using Read = std::function<Result<std::size_t>(std::span<char> buffer)>;

  std::string name;
  std::function<Result<Read>()> open;
  bool in_folder = false;
};

// Gives the CSV of `rooftile score`, and its warnings.
Result<std::pair<std::string, std::vector<std::string>>> score_rows(const LoadedDevice& device,
                                                                    const Options& options,
                                                                    const Stream& table);

// As `ask_json`. Long work is shared among `threads`, or all cores for 0, and the calling thread then runs
// `check_interrupt` a few times a second, which may throw.
std::string answer(const std::string& request, std::span<const Stream> streams, unsigned threads,
                   const std::function<void()>& check_interrupt);

}  // namespace rooftile::python
