// Our own table: a column for each field of the operation, each parameter of the config, and the
// time.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <utility>

#include "core/base/memo.hpp"
#include "core/device/catalogue.hpp"
#include "core/importers/shape_column.hpp"
#include "core/importers/timings/case_table.hpp"
#include "core/ops/gemm/pins.hpp"
#include "core/ops/moe/args.hpp"

namespace rooftile {
namespace {

enum class RowOp : std::uint8_t { gemm, moe, attention, all_reduce };
constexpr auto enum_names(RowOp /*tag*/) { return name_list("gemm", "moe", "attention", "all_reduce"); }

constexpr std::array<std::pair<std::string_view, double>, 8> kTimeColumns{{{"time_us", 1e-6},
                                                                           {"time_ms", 1e-3},
                                                                           {"time_ns", 1e-9},
                                                                           {"time_s", 1},
                                                                           {"latency_us", 1e-6},
                                                                           {"latency_ms", 1e-3},
                                                                           {"us", 1e-6},
                                                                           {"ms", 1e-3}}};

using FieldColumns = std::map<const RequestField*, std::size_t>;

struct Columns {
  FieldColumns fields;
  // In another operation's row these are the user's own.
  FieldColumns layer_fields, library_fields;
  std::optional<std::size_t> op;
  RowOp usual_op = RowOp::gemm;
  std::map<Parameter, std::size_t> parameters;
  std::optional<std::size_t> time;
  double time_unit_s = 0;
  std::optional<std::size_t> shape;
  std::string order;  // Of its sizes.
  std::optional<std::size_t> a, b;
  std::optional<std::size_t> gpu;  // The name of the one that was timed.
};

bool has_size_columns(const TableHeader& header) {
  return header.has("m") && header.has("n") && header.has("k");
}

bool names_order(const std::string& name) { return !shape_order(name).empty(); }

bool names_gemm_sizes(const TableHeader& header) {
  return has_size_columns(header) || std::ranges::any_of(header.names, names_order);
}

// What a row is if it does not say.
std::optional<RowOp> usual_op_of(const TableHeader& header) {
  if (names_gemm_sizes(header)) return RowOp::gemm;
  if (header.has("tokens") && header.has("hidden") && header.has("experts")) return RowOp::moe;
  if (header.has("q_len") && header.has("kv_len")) return RowOp::attention;
  if (header.has("gpus") && header.has("bytes")) return RowOp::all_reduce;
  return std::nullopt;
}

bool is_plain_table_header(const TableHeader& header) { return usual_op_of(header).has_value(); }

// Any other column, such as `model` or `device`, is the user's own and passes through.
Result<Columns> find_columns(const TableHeader& header, const FieldTable& fields,
                             const FieldTable& layer_fields, const FieldTable& library_fields) {
  Columns columns{.a = header.find("A"), .b = header.find("B"), .gpu = header.find("gpu")};
  columns.op = header.find("op");
  columns.usual_op = usual_op_of(header).value_or(RowOp::gemm);
  const bool has_layers = columns.op || columns.usual_op != RowOp::gemm;
  if (names_gemm_sizes(header) && !has_size_columns(header)) {
    const auto name = std::ranges::find_if(header.names, names_order);
    columns.shape = static_cast<std::size_t>(name - header.names.begin());
    columns.order = shape_order(*name);
  }
  for (std::size_t column = 0; column < header.keys.size(); ++column) {
    const std::string& key = header.keys[column];
    std::size_t first = column;
    if (const RequestField* field = fields.find(key == "adtype" ? "dtype" : key)) {
      first = columns.fields.emplace(field, column).first->second;
    } else if (const RequestField* of_layer = has_layers ? layer_fields.find(key) : nullptr) {
      first = columns.layer_fields.emplace(of_layer, column).first->second;
    } else if (const RequestField* of_op = has_layers ? library_fields.find(key) : nullptr) {
      first = columns.library_fields.emplace(of_op, column).first->second;
    } else if (const auto parameter = parse_parameter(key)) {
      first = columns.parameters.emplace(*parameter, column).first->second;
    }
    if (first != column) {
      return fail(at_line(
          header.line, {.message = fmt::format("The columns {} and {} mean the same. Rename or remove one.",
                                               quote(header.names[first]), quote(header.names[column]))}));
    }
  }
  for (const auto& [name, unit_s] : kTimeColumns) {
    if (columns.time) break;
    columns.time = header.find(name);
    columns.time_unit_s = unit_s;
  }
  if (columns.time && std::ranges::count(header.keys, header.keys[*columns.time]) > 1) {
    return fail(
        at_line(header.line, {.message = fmt::format("Two columns are named {}. Rename or remove one.",
                                                     quote(header.names[*columns.time]))}));
  }
  return columns;
}

// In a BLAS call, a transposed operand is a row-major one.
Result<void> read_layout(const RequestField& field, std::string_view layout, bool column_major) {
  std::string letters = fold_name(layout);
  if (letters.size() != 2 || letters.find_first_not_of("nt") != std::string::npos) return field.read(layout);
  if (!column_major) {
    return fail(
        ErrorCode::bad_input, "layout",
        fmt::format("The layout {} is that of a column-major BLAS call. Give --column-major, or write rc, "
                    "rr, cr or cc for a row-major problem.",
                    quote(layout)));
  }
  for (char& letter : letters) letter = letter == 't' ? 'r' : 'c';
  return field.read(letters);
}

void transpose(TableCase& read) {
  read.request.problem = transposed(read.request.problem);
  std::swap(read.config.block_m, read.config.block_n);
  std::swap(read.config.cluster_m, read.config.cluster_n);
  std::swap(read.config.instruction.m, read.config.instruction.n);
  read.conversion = "They are column-major, so m and n were swapped, and the tiles with them.";
}

using CatalogueIds = Memo<std::string, std::string, 256>;  // By the name of a GPU.

struct PlainReader {
  const TableHeader* header;
  const RowDefaults* defaults;
  const Gpu* gpu;
  std::shared_ptr<RequestForm<GemmArgs>> form;  // Filled in anew for each row.
  std::shared_ptr<RequestForm<MoeArgs>> layer_form;
  std::shared_ptr<RequestForm<LibraryOpArgs>> library_form;
  Columns columns;
  std::shared_ptr<CatalogueIds> ids = std::make_shared<CatalogueIds>();

  Result<TableCase> operator()(const Cells& row) const {
    const bool stated = columns.op && !is_absent(row[*columns.op]);
    const auto op = stated ? parse_name<RowOp>(row[*columns.op], "op") : columns.usual_op;
    if (!op) {
      return fail(ErrorCode::bad_input, "op", op.error().message + " If the column is your own, rename it.");
    }
    if (*op == RowOp::gemm) return read_gemm(row);
    form->args = defaults->gemm;
    layer_form->args = {.is_row = true};
    library_form->args = {};
    for (const auto* fields :
         {&columns.fields, *op == RowOp::moe ? &columns.layer_fields : &columns.library_fields}) {
      for (const auto& [field, column] : *fields) {
        if (is_absent(row[column])) continue;
        if (const auto read = field->read(row[column], header->numbers); !read) return fail(read.error());
      }
    }
    if (defaults->model.value_or(ModelKind::physical) != ModelKind::physical) {
      return set_aside(fmt::format("The closed form has no {}. Use the physical model.",
                                   *op == RowOp::moe ? "MoE layer" : name_of(*op)));
    }
    if (*op == RowOp::moe) return read_layer(row);
    const LibraryOpArgs& args = library_form->args;
    return (*op == RowOp::attention ? args.attention(form->args.problem, *gpu) : args.all_reduce())
        .map([&](const LibraryOp& read) { return TableCase{.op = read, .seconds = read_seconds(row)}; });
  }

  // Empty for an unknown name.
  [[nodiscard]] std::string catalogue_id(const std::string& name) const {
    return *ids->get(name, [&] {
      const auto profile = find_profile(builtin_catalogue(), name);
      return profile ? profile->device.id : std::string();
    });
  }

  [[nodiscard]] Result<TableCase> read_layer(const Cells& row) const {
    const auto request = layer_form->args.request(form->args, *gpu);
    if (!request) return fail(request.error());
    return read_config(row).map([&](const Config& config) {
      return TableCase{.moe = *request, .config = config, .seconds = read_seconds(row)};
    });
  }

  [[nodiscard]] Result<TableCase> read_gemm(const Cells& row) const {
    const bool column_major = defaults->column_major.value_or(false);
    form->args = defaults->gemm;
    if (const auto read = read_letters(row).and_then([&] { return read_shape(row); }); !read)
      return fail(read.error());
    for (const auto& [field, column] : columns.fields) {
      if (is_absent(row[column])) continue;
      const auto read = field->name == "layout" ? read_layout(*field, row[column], column_major)
                                                : field->read(row[column], header->numbers);
      if (!read) return fail(read.error());
    }
    // A type that stands alone is that of both operands, or of a whole layer.
    if (ProblemArgs& stated = form->args.problem; column_major && stated.b_dtype) {
      if (!stated.dtype) stated.dtype = type_arg(gpu->default_dtype());
      std::swap(stated.dtype, stated.b_dtype);
    }
    const auto request = defaults->request_of(form->args, *gpu);
    if (!request) return fail(request.error());

    const auto config = read_config(row);
    if (!config) return fail(config.error());
    TableCase read{.request = *request, .config = *config, .seconds = read_seconds(row)};
    if (column_major) transpose(read);
    return read;
  }

  [[nodiscard]] Result<Config> read_config(const Cells& row) const {
    Pins pins;
    for (const auto& [parameter, column] : columns.parameters) {
      if (const auto set = read_parameter(pins, parameter, row[column], header->numbers); !set)
        return fail(set.error());
    }
    return pins.values;
  }

  [[nodiscard]] Result<void> read_shape(const Cells& row) const {
    if (!columns.shape) return {};
    const auto sizes = sizes_in_cell(row[*columns.shape], columns.order.size());
    if (!sizes) {
      return fail(ErrorCode::bad_input, "shape",
                  fmt::format("{} is not the {} sizes of {}.", quote(row[*columns.shape]),
                              columns.order.size(), quote(header->names[*columns.shape])));
    }
    for (std::size_t i = 0; i < sizes->size(); ++i) {
      const std::string name = columns.order[i] == 'b' ? "batch" : columns.order.substr(i, 1);
      if (auto read = form->fields[name].read((*sizes)[i], header->numbers); !read) return read;
    }
    return {};
  }

  // Columns A and B may hold the operands' types, and B the batch. A column that is named in full overrides
  // them.
  [[nodiscard]] Result<void> read_letters(const Cells& row) const {
    for (const auto& [column, name] : {std::pair(columns.a, "dtype"), {columns.b, "b_dtype"}}) {
      if (!column || !parse_dtype(row[*column])) continue;
      if (auto read = form->fields[name].read(row[*column]); !read) return read;
    }
    if (!columns.b || header->has("batch") || !parse_integer(row[*columns.b], "", header->numbers)) return {};
    return form->fields["batch"].read(row[*columns.b], header->numbers);
  }

  [[nodiscard]] Result<double> read_seconds(const Cells& row) const {
    if (!columns.time) {
      return fail(ErrorCode::bad_input, "time_us",
                  "There is no column of measured times. Add time_us, or time_ms.");
    }
    if (columns.gpu && !is_absent(row[*columns.gpu])) {
      const std::string timed = catalogue_id(std::string(row[*columns.gpu]));
      const std::string asked = catalogue_id(gpu->driver_name);
      if (!timed.empty() && !asked.empty() && timed != asked && timed != gpu->id)
        return set_aside(
            fmt::format("The column gpu says that it was timed on {}, not the {}.", timed, gpu->name));
    }
    return read_time(row[*columns.time], header->names[*columns.time], columns.time_unit_s, header->numbers);
  }
};

Result<CaseReader> make_plain_table_reader(const TableHeader& header, const RowDefaults& defaults,
                                           const Gpu& gpu) {
  const auto form = std::make_shared<RequestForm<GemmArgs>>();
  const auto layer_form = std::make_shared<RequestForm<MoeArgs>>();
  const auto library_form = std::make_shared<RequestForm<LibraryOpArgs>>();
  auto columns = find_columns(header, form->fields, layer_form->fields, library_form->fields);
  if (!columns) return fail(columns.error());
  return PlainReader{.header = &header,
                     .defaults = &defaults,
                     .gpu = &gpu,
                     .form = form,
                     .layer_form = layer_form,
                     .library_form = library_form,
                     .columns = *std::move(columns)};
}

}  // namespace

const CaseFormat kPlainTableFormat{
    .name = "table", .is_header = is_plain_table_header, .make_reader = make_plain_table_reader};

}  // namespace rooftile
