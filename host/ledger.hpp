// A hidden file in a folder that Rooftile keeps up to date. It has a fingerprint of what Rooftile wrote
// there, by which a later run tells its own files from those that someone else has put or edited.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "host/overwrites.hpp"

namespace rooftile {

class Ledger {
 public:
  // Reads the folder's, if it has one.
  explicit Ledger(std::filesystem::path folder);

  [[nodiscard]] bool exists() const { return exists_; }

  // Whether the file of that name, within the folder, is as Rooftile left it.
  [[nodiscard]] bool vouches_for(const std::string& name) const;

  void record(const std::string& name, std::string_view text);

  // The caller saves it, after the files that it records.
  [[nodiscard]] std::filesystem::path path() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Consent consent() const { return consent_if(exists_); }

 private:
  std::filesystem::path folder_;
  bool exists_ = false;
  std::map<std::string, std::string> fingerprints_;  // By name.
};

}  // namespace rooftile
