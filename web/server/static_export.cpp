#include "web/server/static_export.hpp"

#include <fmt/format.h>

#include <set>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include "core/base/strings.hpp"
#include "host/files.hpp"
#include "host/ledger.hpp"
#include "host/overwrites.hpp"
#include "web/server/access.hpp"
#include "web/server/not_found.hpp"

namespace rooftile {
namespace {

namespace fs = std::filesystem;

// Some hosts serve p/ID/index.html at p/ID, and others at p/ID/. So the script lies at both of the places
// that "../" can then mean. A <meta> refresh would lose the fragment.
constexpr std::string_view kScriptName = "open-link.js";
constexpr std::string_view kScript =
    R"js(const [, folder, id] = /^(.*\/)p\/([0-9a-f]+)(\/|\/index\.html)?$/.exec(location.pathname);
location.replace(`${location.origin}${folder}?p=${id}${location.hash}`);
)js";
constexpr std::string_view kLinkPage = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Rooftile</title>
<script src="../open-link.js"></script>
<noscript>Rooftile computes in your browser, so it needs JavaScript and WebAssembly.</noscript>
</html>
)";

// An unchanged file keeps its date, so that a sync to a CDN skips it.
void publish(const fs::path& path, std::string_view text) {
  if (file_holds(path, text)) return;
  std::error_code failed;
  fs::create_directories(path.parent_path(), failed);
  if (!failed) failed = replace_file(path, text, Durability::cached);
  if (!failed) return;
  throw std::runtime_error(
      fmt::format("Cannot write {}: {}. Mend that and export again, or choose another folder.", path.string(),
                  failed.message()));
}

// Any file of an export but a profile's.
struct CommonFile {
  std::string name;
  std::string text;
  bool of_page = false;
};

// The page comes last, so that it never names a script that is not there yet.
std::vector<CommonFile> common_files(const fs::path& site) {
  std::vector<CommonFile> files{
      {.name = std::string(kScriptName), .text = std::string(kScript)},
      {.name = fs::path(kLinkPath) / kScriptName, .text = std::string(kScript)},
      {.name = std::string(kHostInfoPath), .text = host_info_json(UploadPolicy::closed)}};
  // A host that lists folders would give every link away.
  for (const fs::path listed : {kProfilesPath, kLinkPath}) files.push_back({.name = listed / "index.html"});
  if (site.empty()) return files;
  const auto add = [&](const fs::path& name) {
    const auto text = content_of(site / name);
    if (!text) throw std::runtime_error(fmt::format("Cannot read {}.", (site / name).string()));
    files.push_back({.name = name, .text = *text, .of_page = true});
  };
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(site)) {
    const fs::path name = entry.path().lexically_relative(site);
    if (entry.is_regular_file() && name != "index.html") add(name);
  }
  add("index.html");
  return files;
}

// An export of 0.1.0 has no ledger to say which files it wrote. Its page is taken for ours unless it shows
// otherwise.
bool has_our_page(const fs::path& folder) {
  const std::string page = content_of(folder / "index.html").value_or("");
  return page.starts_with("<!doctype html>") &&
         (contains(page, "<title>Rooftile") || !contains(page, "<title"));
}

// An operator may well have put their own 404.html beside our page.
bool is_foreign_not_found_page(const fs::path& file) {
  return file.filename() == kNotFoundFile &&
         !contains(content_of(file).value_or(""), "There is nothing at this address.");
}

fs::path link_page_of(const fs::path& folder, const std::string& id) {
  return folder / kLinkPath / id / "index.html";
}

// Gives the ids.
std::set<std::string> check_profiles(ProfileStore& store, const fs::path& folder, OverwriteCheck& check) {
  std::set<std::string> ids;
  store.for_each_batch([&](std::span<const StoredProfile> batch) {
    for (const StoredProfile& profile : batch) {
      require_intact(profile);
      check.will_write(folder / kProfilesPath / profile.id, profile.json, Consent::absent);
      check.will_write(link_page_of(folder, profile.id), kLinkPage, Consent::absent);
      ids.insert(profile.id);
    }
  });
  return ids;
}

// Gives the ids that the folder has and `kept` lacks.
std::set<std::string> check_withdrawals(ProfileStore& store, const fs::path& folder,
                                        const std::set<std::string>& kept, OverwriteCheck& check) {
  std::set<std::string> ids;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / kProfilesPath, absent)) {
    const std::string id = entry.path().filename().string();
    if (is_profile_id(id) && !kept.contains(id)) ids.insert(id);
  }
  for (const std::string& id : ids) {
    check.will_remove(folder / kProfilesPath / id, consent_if(store.was_removed(id)),
                      "would be withdrawn, and this store has no record of it");
    const fs::path page = link_page_of(folder, id);
    check.will_remove(page, consent_if(file_holds(page, kLinkPage)));
  }
  return ids;
}

void withdraw(const fs::path& folder, const std::string& id) {
  const fs::path page = link_page_of(folder, id);
  fs::remove(page);
  std::error_code not_empty;
  fs::remove(page.parent_path(), not_empty);
  fs::remove(folder / kProfilesPath / id);
}

bool is_within(const fs::path& inner, const fs::path& outer) {
  return (fs::weakly_canonical(fs::absolute(inner)) / "")
      .string()
      .starts_with((fs::canonical(outer) / "").string());
}

}  // namespace

Result<StaticExport> export_store(ProfileStore& store, const fs::path& site, const fs::path& folder,
                                  bool force) {
  const bool is_free = !fs::exists(folder) || (fs::is_directory(folder) && fs::is_empty(folder));
  if ((!is_free && !fs::exists(folder / kScriptName)) || (!site.empty() && is_within(folder, site))) {
    return fail(ErrorCode::bad_input, "folder",
                fmt::format("{} is in use for other files. Name a new folder, or that of an earlier export.",
                            folder.string()));
  }
  const std::vector<CommonFile> files = common_files(site);
  FileSet inputs;
  inputs.add(store.file());
  for (const CommonFile& file : files) {
    if (file.of_page) inputs.add(site / file.name);
  }

  // The ledger is published with the rest, so it must never name a profile.
  Ledger ledger(folder);
  const bool page_is_ours = !ledger.exists() && has_our_page(folder);
  OverwriteCheck check(inputs, force);
  for (const CommonFile& file : files) {
    const fs::path path = folder / file.name;
    const bool is_ours =
        ledger.vouches_for(file.name) || (file.of_page && page_is_ours && !is_foreign_not_found_page(path));
    check.will_write(path, file.text, consent_if(is_ours));
    ledger.record(file.name, file.text);
  }
  check.will_write(ledger.path(), ledger.text(), ledger.consent());
  const std::set<std::string> ids = check_profiles(store, folder, check);
  const std::set<std::string> withdrawn = check_withdrawals(store, folder, ids, check);
  if (const auto allowed = check.verdict("Name a new folder"); !allowed) return fail(allowed.error());

  for (const CommonFile& file : files) publish(folder / file.name, file.text);
  // A ledger without the page would disown the page of an export that had no ledger.
  if (!site.empty() || !page_is_ours) publish(ledger.path(), ledger.text());
  StaticExport done{.withdrawn = std::ssize(withdrawn)};
  store.for_each_batch([&](std::span<const StoredProfile> batch) {
    for (const StoredProfile& profile : batch) {
      if (!ids.contains(profile.id)) continue;  // It came after the check.
      require_intact(profile);
      publish(folder / kProfilesPath / profile.id, profile.json);
      publish(link_page_of(folder, profile.id), kLinkPage);
      ++done.profiles;
    }
  });
  for (const std::string& id : withdrawn) withdraw(folder, id);
  return done;
}

}  // namespace rooftile
