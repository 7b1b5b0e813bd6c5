// rooftile store list, remove, backup and export. Each works while the server runs.
#include "web/server/store.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <nlohmann/json.hpp>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/serve_options.hpp"
#include "cli/text_table.hpp"
#include "core/base/lists.hpp"
#include "core/io/json.hpp"
#include "web/client/link.hpp"
#include "web/server/static_export.hpp"

namespace rooftile::cli {
namespace {

namespace fs = std::filesystem;

std::string date_text(std::int64_t seconds) {
  return fmt::format("{:%FT%TZ}", std::chrono::sys_seconds(std::chrono::seconds(seconds)));
}

Result<void> list_profiles(const Arguments& arguments) {
  ProfileStore store(store_file(arguments), StoreAccess::read);
  TextTable table;
  Json rows = Json::array();
  store.for_each_batch([&](std::span<const StoredProfile> batch) {
    for (const StoredProfile& profile : batch) {
      const std::string added = date_text(profile.added_s);
      const auto bytes = static_cast<std::int64_t>(profile.json.size());
      table.row()
          .left("id", profile.id)
          .left("added", added)
          .right("bytes", with_commas(bytes))
          .left("device", profile.name)
          .left("state", profile.intact ? "" : "damaged");
      rows.push_back({{"id", profile.id},
                      {"added", added},
                      {"bytes", bytes},
                      {"name", profile.name},
                      {"intact", profile.intact}});
    }
  });
  if (!arguments.json.empty()) {
    print(dump_json({{"schema_version", kSchemaVersion}, {"profiles", rows}}, JsonLayout::indented));
  } else if (rows.empty()) {
    print_note("The store is empty.");
  } else {
    print(table.text());
  }
  return {};
}

Result<void> remove_profiles(const Arguments& arguments) {
  std::vector<std::string> ids;
  for (const std::string& word : arguments.subjects) {
    const auto link = read_link(word.substr(0, word.find('#')));
    add_once(ids, link && !link->id.empty() ? link->id : word);
  }
  ProfileStore store(store_file(arguments), StoreAccess::write);
  if (const auto absent = store.remove(ids)) {
    return fail(
        ErrorCode::bad_input, "id",
        fmt::format("The store has no profile {}, so nothing was removed. `rooftile store list` gives "
                    "the ids.",
                    quote(*absent)));
  }
  print(fmt::format("Removed {}.\n", count_of(std::ssize(ids), "profile")));
  return {};
}

Result<void> backup(const Arguments& arguments) {
  fs::path file = arguments.subject();
  if (fs::is_directory(file) || !file.has_filename()) file /= kStoreFileName;
  if (fs::exists(fs::symlink_status(file))) {
    return fail(ErrorCode::bad_input, "file",
                fmt::format("{} exists, and a backup replaces nothing. Give a new name.", file.string()));
  }
  const std::int64_t count = ProfileStore(store_file(arguments), StoreAccess::read).back_up(file);
  print(fmt::format("Backed up {} to {}.\n", count_of(count, "profile"), file.string()));
  return {};
}

Result<void> export_files(const Arguments& arguments) {
  ProfileStore store(store_file(arguments), StoreAccess::read);
  return export_store(store, site_folder(arguments), arguments.subject(), is_forced(arguments))
      .map([&](const StaticExport& done) {
        print(fmt::format(
            "Exported {} to {}{}.\n", count_of(done.profiles, "profile"), arguments.subject(),
            done.withdrawn == 0 ? "" : fmt::format(", and withdrew {} no longer stored", done.withdrawn)));
      });
}

}  // namespace

Command store_command() {
  return {
      .name = "store",
      .summary = "List, remove, back up or export a server's profiles",
      .examples = "  rooftile store list\n  rooftile store backup monday.sqlite --data /var/lib/rooftile"};
}

Command store_list_command() {
  return {.name = "store list",
          .summary = "List the stored profiles, oldest first",
          .groups = {{.title = "Store", .options = {data_option(), json_option()}}},
          .examples = "  rooftile store list --data /var/lib/rooftile",
          .run = list_profiles};
}

Command store_remove_command() {
  return {.name = "store remove",
          .summary = "Remove profiles, so that their links stop working",
          .subject = {.name = "ID", .help = "Ids or links", .many = true},
          .groups = {{.title = "Store", .options = {data_option()}}},
          .examples = "  rooftile store remove https://rooftile.example.com/p/ID",
          .run = remove_profiles};
}

Command store_backup_command() {
  return {.name = "store backup",
          .summary = "Copy the store, even while the server runs",
          .subject = {.name = "FILE", .help = "A new file; or FOLDER/, which --data can then name"},
          .groups = {{.title = "Store", .options = {data_option()}}},
          .examples = R"(  rooftile store backup monday.sqlite
  rooftile store backup monday/ && rooftile serve --data monday)",
          .run = backup};
}

Command store_export_command() {
  return {
      .name = "store export",
      .summary = "Write the page and every profile as files for any web host or CDN",
      .subject = {.name = "FOLDER", .help = "A new folder, or an earlier export to bring up to date"},
      .groups =
          {{.title = "Store",
            .options = {data_option(), site_option(),
                        force_option(
                            "Withdraw another store's profiles, and replace files that no export wrote")}}},
      .examples = "  rooftile store export public && rsync -a --delete public/ host:/var/www/rooftile/",
      .run = export_files};
}

}  // namespace rooftile::cli
