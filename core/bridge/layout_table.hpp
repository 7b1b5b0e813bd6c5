// A table whose rows may have CK's three-letter layout, as the sweep's own files and published results do.
#pragma once

#include "core/importers/shapes/import.hpp"

namespace rooftile::bridge {

// As `import_shapes`, but a row with such a layout is a BLAS call: it is in the sweep's terms already, so its
// m and n stay as written.
Result<ShapeFile> import_sweep_shapes(TextSource& source, const ShapeOptions& options,
                                      const RecordSink& sink);

}  // namespace rooftile::bridge
