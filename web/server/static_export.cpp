#include "web/server/static_export.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>

#include "host/files.hpp"
#include "web/server/access.hpp"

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

// Many hosts send 404.html for a missing file, at any depth, so its script cannot be a file of its own. The
// page then says whether the link is cut off or unknown.
constexpr std::string_view kMissingPage = R"html(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Not found</title>
<p>There is nothing at this address. If it is a link to a profile, it is cut off or unknown here.</p>
<script>
const [, folder, id] = /^(.*\/)p\/([0-9a-f]+)\/?$/.exec(location.pathname) ?? [];
if (id) location.replace(`${location.origin}${folder}?p=${id}${location.hash}`);
</script>
</html>
)html";

std::optional<std::string> content_of(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

// An unchanged file keeps its date, so that a sync to a CDN skips it.
void publish(const fs::path& path, std::string_view text) {
  if (content_of(path) == text) return;
  std::error_code failed;
  fs::create_directories(path.parent_path(), failed);
  if (!failed) failed = replace_file(path, text, Durability::cached);
  if (!failed) return;
  throw std::runtime_error(
      fmt::format("Cannot write {}: {}. Mend that and export again, or choose another folder.", path.string(),
                  failed.message()));
}

// The page comes last, so that it never names a script that is not there yet.
void publish_site(const fs::path& site, const fs::path& folder) {
  const auto copy = [&](const fs::path& name) {
    const auto text = content_of(site / name);
    if (!text)
      throw std::system_error(errno, std::generic_category(), "Cannot read " + (site / name).string());
    publish(folder / name, *text);
  };
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(site)) {
    const fs::path name = entry.path().lexically_relative(site);
    if (entry.is_regular_file() && name != "index.html") copy(name);
  }
  copy("index.html");
}

std::int64_t withdraw_others(const fs::path& folder, const std::set<std::string>& kept) {
  std::int64_t count = 0;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / kProfilesPath, absent)) {
    const std::string id = entry.path().filename().string();
    if (!is_profile_id(id) || kept.contains(id)) continue;
    fs::remove_all(folder / kLinkPath / id);
    fs::remove(entry.path());
    ++count;
  }
  return count;
}

bool is_within(const fs::path& inner, const fs::path& outer) {
  return (fs::weakly_canonical(fs::absolute(inner)) / "")
      .string()
      .starts_with((fs::canonical(outer) / "").string());
}

}  // namespace

Result<StaticExport> export_store(ProfileStore& store, const fs::path& site, const fs::path& folder) {
  const bool is_free = !fs::exists(folder) || (fs::is_directory(folder) && fs::is_empty(folder));
  if ((!is_free && !fs::exists(folder / kScriptName)) || (!site.empty() && is_within(folder, site))) {
    return fail(ErrorCode::bad_input, "folder",
                fmt::format("{} is in use for other files. Name a new folder, or that of an earlier export.",
                            folder.string()));
  }
  publish(folder / kScriptName, kScript);
  publish(folder / kLinkPath / kScriptName, kScript);
  publish(folder / "404.html", kMissingPage);
  publish(folder / kHostInfoPath, host_info_json(UploadPolicy::closed));
  // A host that lists folders would give every link away.
  for (const std::string_view listed : {kProfilesPath, kLinkPath})
    publish(folder / listed / "index.html", "");
  if (!site.empty()) publish_site(site, folder);

  std::set<std::string> ids;
  store.for_each_batch([&](std::span<const StoredProfile> batch) {
    for (const StoredProfile& profile : batch) {
      require_intact(profile);
      publish(folder / kProfilesPath / profile.id, profile.json);
      publish(folder / kLinkPath / profile.id / "index.html", kLinkPage);
      ids.insert(profile.id);
    }
  });
  return StaticExport{.profiles = static_cast<std::int64_t>(ids.size()),
                      .withdrawn = withdraw_others(folder, ids)};
}

}  // namespace rooftile
