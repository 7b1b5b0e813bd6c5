#include "native-probe/cli/serve_options.hpp"

#include <fmt/format.h>

#include "native-probe/cli/output.hpp"
#include "web/server/site_server.hpp"
#include "web/server/store.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;

constexpr Flag kSite{"--site"};

fs::path default_data_folder() {
  if (const fs::path data = environment_variable("XDG_DATA_HOME"); data.is_absolute())
    return data / "rooftile";
  if (const fs::path home = environment_variable("HOME"); !home.empty())
    return home / ".local/share/rooftile";
  throw StoreError(StoreFault::absent, "HOME is not set. Name the store's folder with --data.");
}

}  // namespace

Option data_option() { return {kDataFlag, "DIR", "The store's folder (default ~/.local/share/rooftile)"}; }

Option site_option() {
  return {kSite, "DIR", "The built page (default: site/ beside this program's folder)"};
}

fs::path store_file(const Arguments& arguments) {
  return (arguments[kDataFlag].empty() ? default_data_folder() : fs::path(arguments[kDataFlag])) /
         kStoreFileName;
}

fs::path site_folder(const Arguments& arguments) {
  if (!arguments[kSite].empty()) {
    require_page(arguments[kSite]);
    return arguments[kSite];
  }
  // build/site, beside build/native/rooftile.
  fs::path site = fs::canonical("/proc/self/exe").parent_path().parent_path() / "site";
  if (std::error_code ignored; fs::exists(site / "index.html", ignored)) return site;
  print_note(
      fmt::format("warning: There is no page in {}, so links will work only with --device. Run "
                  "scripts/build, or name the page's folder with --site.",
                  site.string()));
  return {};
}

}  // namespace rooftile::cli
