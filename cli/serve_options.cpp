#include "cli/serve_options.hpp"

#include <fmt/format.h>

#include "cli/output.hpp"
#include "host/environment.hpp"
#include "web/server/installation.hpp"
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
  return {kSite, "DIR", "The built page (default: the one that came with this program)"};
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
  // An installed copy's; or build/site, beside build/native/rooftile.
  const fs::path page = find_with_program({"../share/rooftile/site/index.html", "../site/index.html"});
  if (!page.empty()) return page.parent_path();
  print_note(
      "warning: There is no page with this program, so links will work only with --device. Run "
      "scripts/build before installing, or name the page's folder with --site. pip builds no page from a git "
      "URL: install the wheel that `scripts/build python` makes.");
  return {};
}

}  // namespace rooftile::cli
