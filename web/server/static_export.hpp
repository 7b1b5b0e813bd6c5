// The store and the page as plain files, at the paths of the server's routes, for any web host or CDN.
#pragma once

#include <cstdint>
#include <filesystem>

#include "rooftile/base/result.hpp"
#include "web/server/store.hpp"

namespace rooftile {

struct StaticExport {
  std::int64_t profiles = 0;
  std::int64_t withdrawn = 0;  // In an earlier export, but no longer in the store.
};

// `folder` must be new, empty or an earlier export, which is brought up to date. Without `force`, it refuses
// and writes nothing if that would lose a profile which was never removed from this store, or a file that no
// export wrote. Each file appears whole, so a host may serve it meanwhile. An empty `site` exports no page.
// Throws if a file cannot be written.
Result<StaticExport> export_store(ProfileStore& store, const std::filesystem::path& site,
                                  const std::filesystem::path& folder, bool force = false);

}  // namespace rooftile
