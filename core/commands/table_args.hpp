// The request of the commands that read a table of GEMMs: `score`, `evaluate` and `calibrate`.
#pragma once

#include "core/device/device_args.hpp"
#include "core/importers/timings/case_table.hpp"

namespace rooftile {

struct TableArgs {
  DeviceArgs device;
  RowDefaults rows;

  void add_fields(FieldTable& table) {
    device.add_fields(table);
    rows.add_fields(table);
  }
};

}  // namespace rooftile
