#include "core/importers/shapes/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "core/base/strings.hpp"
#include "core/importers/shape_column.hpp"
#include "core/importers/shapes/words.hpp"
#include "core/ops/gemm/args.hpp"

namespace rooftile::shapes {
namespace {

// Folded, and besides each field's own name.
constexpr std::array<std::pair<Field, std::string_view>, 22> kSynonyms{{
    {Field::m, "sizem dimm"},
    {Field::n, "sizen dimn"},
    {Field::k, "sizek dimk"},
    {Field::shape, "mxnxk mnk shapemxnxk shapemnk problemsize"},
    {Field::batch, "batchcount batchsize batches b"},
    {Field::groups, "numgroups groupcount"},
    {Field::trans_a, "transposea transaoption at opa ta"},
    {Field::trans_b, "transposeb transboption bt opb tb"},
    {Field::layout, "trans transab"},
    {Field::type, "type datatype precision indtype inputdtype inputtype qdtypew"},
    {Field::a_type, "adtype dtypea typea qdtypea"},
    {Field::b_type, "bdtype dtypeb typeb"},
    {Field::c_type, "cdtype dtypec typec"},
    {Field::d_type, "ddtype outdtype outputdtype outtype outputtype"},
    {Field::compute_type, "accdtype compositecomputetype"},
    {Field::calls, "callcount count counts numcalls ncalls occurrences invocations"},
    {Field::function, "rocblasfunction"},
    {Field::label, "name layer layername op opname operator"},
    {Field::kernel, "kernelname solutionname workingkernel"},
    {Field::device, "gpu devicename gpuname"},
    {Field::arch, "gcnarchname gfx"},
    {Field::sms, "cus cunum"},
}};
constexpr std::string_view kTimeWords =
    "time latency duration runtime elapsed measured measuredtime kerneltime gputime avg mean median avgtime "
    "meantime mediantime besttime bestlatency avglatency soltime hipblaslt hipblas rocblas";

struct TimeField {
  Field field;
  std::string_view unit;
  double unit_s;
};
constexpr std::array<TimeField, 4> kTimeFields{{{Field::time_us, "us", 1e-6},
                                                {Field::time_ms, "ms", 1e-3},
                                                {Field::time_ns, "ns", 1e-9},
                                                {Field::time_s, "sec", 1}}};

std::unordered_map<std::string, Field> list_names() {
  std::unordered_map<std::string, Field> names;
  for (const Field field : all_of<Field>()) names.emplace(fold_name(name_of(field)), field);
  for (const auto& [field, synonyms] : kSynonyms) {
    for (const std::string_view name : words_of(synonyms)) names.emplace(name, field);
  }
  for (const TimeField& time : kTimeFields) {
    names.emplace(time.unit, time.field);
    for (const std::string_view word : words_of(kTimeWords))
      names.emplace(fmt::format("{}{}", word, time.unit), time.field);
  }
  return names;
}

// rocBLAS names a function after its type: rocblas_sgemm_strided_batched.
Result<std::string> type_in_function(std::string_view function) {
  const std::string name = fold_name(function);
  constexpr auto kProducts = name_list("matmul", "linear", "addmm", "bmm", "atenmm", "scaledmm");
  if (name.empty() || name == "mm" ||
      std::ranges::any_of(kProducts, [&](std::string_view word) { return contains(name, word); }))
    return "";
  const std::size_t place = name.find("gemm");
  if (place == std::string::npos || contains(name, "gemmt"))
    return skip(fmt::format("{} is not a GEMM.", quote(function)));
  if (place == 0 || name.starts_with("rocblasgemm") || name.starts_with("hipblasgemm")) return "";
  constexpr auto kTypes = name_list("f16_r", "f32_r", "f64_r", "f32_c", "f64_c");
  const std::size_t letter = std::string_view("hsdcz").find(name[place - 1]);
  return std::string(letter < kTypes.size() ? kTypes[letter] : "");
}

// Ours (rc), CK's with C's order too (rcr), or a BLAS call's (TN).
Result<void> read_layout(std::string_view spelled, GemmRecord& record) {
  const std::string letters = fold_name(spelled);
  const bool is_blas = letters.find_first_not_of("nt") == std::string::npos;
  if (letters.size() < 2 || letters.size() > 3 ||
      (!is_blas && letters.find_first_not_of("rc") != std::string::npos))
    return skip(
        fmt::format("The layout {} is none of rc, rr, cr and cc, or TN, NN, NT and TT.", quote(spelled)));
  record.column_major = record.column_major || is_blas || letters.substr(2) == "c";
  const char transposed = is_blas ? 't' : (record.column_major ? 'r' : 'c');
  record.trans_a = letters[0] == transposed ? "T" : "N";
  record.trans_b = letters[1] == transposed ? "T" : "N";
  return {};
}

Result<void> read_sizes(const Fields& fields, NumberStyle style, GemmRecord& record) {
  Result<std::array<std::string, 3>> shape;
  const bool joined = fields[Field::m].empty() && !fields[Field::shape].empty();
  if (joined) shape = split_shape(fields[Field::shape]);
  if (!shape) return fail(shape.error());
  struct Size {
    Field field;
    std::string_view text;
    std::int64_t* value;
  };
  for (const auto& [field, text, value] : {Size{Field::m, joined ? (*shape)[0] : fields[Field::m], &record.m},
                                           Size{Field::n, joined ? (*shape)[1] : fields[Field::n], &record.n},
                                           Size{Field::k, joined ? (*shape)[2] : fields[Field::k], &record.k},
                                           Size{Field::batch, fields[Field::batch], &record.batch},
                                           Size{Field::groups, fields[Field::groups], &record.groups},
                                           Size{Field::calls, fields[Field::calls], &record.calls}}) {
    if (text.empty() && field <= Field::k) return skip(fmt::format("It has no {}.", name_of(field)));
    if (text.empty()) continue;
    const auto size = field == Field::calls ? parse_rounded_integer(text, name_of(field), style)
                                            : parse_integer(text, name_of(field), style);
    if (!size) return fail(size.error());
    *value = *size;
  }
  // hipBLASLt writes 0 for a GEMM that is not grouped.
  record.groups =
      std::max(record.groups, parse_integer(fields[Field::grouped], "", style).value_or(record.groups));
  return {};
}

// hipBLASLt's 1 and 2 are a scalar and a vector, which the epilogue applies. From 3 up they are blocks, of
// which 6 has an e4m3 scale for 16 elements.
std::optional<Scales> scales_of_mode(std::string_view mode) {
  const std::int64_t number = is_digits(mode) ? parse_integer(mode, "").value_or(0) : 0;
  if (number < 3) return std::nullopt;
  return number == 6 ? Scales::nvfp4 : Scales::mx;
}

// Those that `rank` has too are read as it reads them.
Result<void> read_quantisation_fields(const Fields& fields, NumberStyle style, GemmRecord& record) {
  ProblemArgs args;
  const auto read = [&](Field field, auto value_of, auto& arg) -> Result<void> {
    if (fields[field].empty()) return {};
    return value_of(arg).read_text(
        {.text = fields[field], .name = std::string(name_of(field)), .style = style});
  };
  const auto count_value = [](Arg<std::int64_t>& arg) { return integer_value(arg, 0, kMaxCopies); };
  for (const Result<void>& outcome : {read(Field::scales, enum_value<Scales>, args.scales),
                                      read(Field::group_size, count_value, args.group_size),
                                      read(Field::zero_points, boolean_value, args.zero_points),
                                      read(Field::quantises_a, boolean_value, args.quantises_a),
                                      read(Field::copies, count_value, args.copies)}) {
    if (!outcome) return outcome;
  }
  record.scales = args.scales ? args.scales.value : scales_of_mode(fields[Field::scale_mode]);
  record.group_size = args.group_size.value;
  record.zero_points = args.zero_points.value;
  record.quantises_a = args.quantises_a.value;
  if (args.copies) record.copies = static_cast<int>(*args.copies);
  return {};
}

void read_measurement(const Fields& fields, NumberStyle style, GemmRecord& record) {
  for (const TimeField& time : kTimeFields) {
    const std::string& text = fields[time.field];
    if (record.seconds || text.empty()) continue;
    record.seconds = read_seconds(text, time.unit_s, style);
    record.unread_time = record.seconds || is_absent(text) || parse_real(text, "", style) ? "" : text;
  }
  record.kernel = fields[Field::kernel];
  record.timed_on = {.name = is_digits(fields[Field::device]) ? "" : fields[Field::device],
                     .arch = fields[Field::arch].substr(0, fields[Field::arch].find(':'))};
  if (is_digits(fields[Field::sms])) record.timed_on.sms = parse_integer(fields[Field::sms], "").value_or(0);
}

}  // namespace

std::optional<Field> field_named(std::string_view name) {
  static const auto names = list_names();
  const auto found = names.find(column_key(name));
  if (found == names.end()) return std::nullopt;
  // Only its punctuation tells d_type, the output's, from dtype.
  const bool is_output = found->first == "dtype" && !is_letter(name[name.find_first_of("dD") + 1]);
  return is_output ? Field::d_type : found->second;
}

bool is_blas_rate_column(std::string_view key) { return contains(key, "blas") && key.ends_with("gflops"); }

std::optional<double> read_seconds(std::string_view text, double unit_s, NumberStyle style) {
  constexpr double kShortestS = 1e-12;
  constexpr double kLongestS = 1e9;
  const double seconds = text.empty() ? 0 : parse_real(text, "", style).value_or(0) * unit_s;
  return seconds >= kShortestS && seconds <= kLongestS ? std::optional(seconds) : std::nullopt;
}

Result<GemmRecord> read_record(const Fields& fields, bool column_major, NumberStyle style) {
  const auto named_type = type_in_function(fields[Field::function]);
  if (!named_type) return fail(named_type.error());
  const bool has_transposes = !fields[Field::trans_a].empty() || !fields[Field::trans_b].empty();
  GemmRecord record{.column_major = column_major || has_transposes,
                    .label = fields[Field::label],
                    .step = fields[Field::model_step],
                    .id_csv_entry = fields[Field::id_csv_entry],
                    .id_run = fields[Field::id_run]};
  if (const auto sizes = read_sizes(fields, style, record); !sizes) return fail(sizes.error());
  if (has_transposes) {
    record.trans_a = fields[Field::trans_a].empty() ? "N" : fields[Field::trans_a];
    record.trans_b = fields[Field::trans_b].empty() ? "N" : fields[Field::trans_b];
  } else if (!fields[Field::layout].empty()) {
    if (const auto known = read_layout(fields[Field::layout], record); !known) return fail(known.error());
  }

  const std::string& type = named_type->empty() ? fields[Field::type] : *named_type;
  record.a_type = fields[Field::a_type].empty() ? type : fields[Field::a_type];
  record.b_type = fields[Field::b_type];
  record.c_type = fields[Field::c_type];
  record.d_type = fields[Field::d_type];
  record.compute_type = fields[Field::compute_type];
  if (const auto read = read_quantisation_fields(fields, style, record); !read) return fail(read.error());
  record.accumulate =
      (!fields[Field::beta].empty() && parse_real(fields[Field::beta], "", style).value_or(0) != 0) ||
      (!fields[Field::accumulate].empty() && parse_boolean(fields[Field::accumulate], "").value_or(false));
  read_measurement(fields, style, record);
  return record;
}

FieldColumns::FieldColumns(const Cells& names) {
  for (std::size_t column = 0; column < names.size(); ++column) {
    const std::string key = column_key(names[column]);
    if (key.size() == 1 && key >= "a" && key <= "d")
      letters_.at(static_cast<std::size_t>(key[0] - 'a')) = column;
    auto field = field_named(names[column]);
    // Each shape is read in one order, so only one column of them counts.
    if (const std::string order = shape_order(names[column]); !order.empty() || field == Field::shape) {
      field = has(Field::shape) ? std::nullopt : std::optional(Field::shape);
      if (field) order_ = order;
    }
    if (field) places_.emplace_back(*field, column);
  }
  // Beside a column for the data type, one that is just "type" tells the kind of call, such as "fwd".
  const auto is_vague = [&](const auto& place) { return column_key(names[place.second]) == "type"; };
  const auto is_data_type = [&](const auto& place) {
    return (place.first == Field::type || place.first == Field::a_type) && !is_vague(place);
  };
  if (std::ranges::any_of(places_, is_data_type)) std::erase_if(places_, is_vague);
  // Where no column names the operands' type, d_type is a spelling of dtype.
  if (has(Field::type) || has(Field::a_type)) return;
  for (auto& [field, column] : places_) {
    if (column_key(names[column]) == "dtype") field = Field::type;
  }
}

bool FieldColumns::has(Field field) const {
  return std::ranges::any_of(places_, [&](const auto& place) { return place.first == field; });
}

bool FieldColumns::has_sizes() const {
  return (has(Field::m) && has(Field::n) && has(Field::k)) || has(Field::shape);
}

Fields FieldColumns::fields_of(const Cells& row) const {
  Fields fields;
  for (const auto& [field, column] : places_) {
    if (column >= row.size() || !fields[field].empty() || is_absent(row[column])) continue;
    if (column != letters_[1] || !is_letter(row[column].front())) fields[field] = row[column];
  }
  read_letters(row, fields);
  spread_shape(order_, fields);
  return fields;
}

// Columns A to D may hold the operands' types, with or without their order: "bf16", "f16:column". A number
// under B is the batch.
void FieldColumns::read_letters(const Cells& row, Fields& fields) const {
  constexpr std::array kTypes{Field::a_type, Field::b_type, Field::c_type, Field::d_type};
  const auto word_in = [&](std::optional<std::size_t> column) -> std::string_view {
    const bool is_word =
        column && *column < row.size() && !is_absent(row[*column]) && is_letter(row[*column][0]);
    return is_word ? std::string_view(row[*column]) : "";
  };
  std::string layout;
  for (std::size_t i = 0; i < kTypes.size(); ++i) {
    std::string_view cell = word_in(letters_[i]);
    const std::string_view type = take_until(cell, ":");
    if (type.empty() || (word_in(letters_[1]).empty() && !parse_dtype(type))) continue;
    if (fields[kTypes[i]].empty()) fields[kTypes[i]] = type;
    if (i < 2) layout += cell.substr(0, 1);
  }
  if (layout.size() == 2 && fields[Field::layout].empty()) fields[Field::layout] = layout;
}

void spread_shape(std::string_view order, Fields& fields) {
  if (fields[Field::shape].empty() || !fields[Field::m].empty()) return;
  const std::string_view letters = order.empty() ? "mnk" : order;
  const auto sizes = sizes_in_cell(fields[Field::shape], letters.size());
  // What is left as a shape would be read as MxNxK. As m, it is refused.
  if (!sizes && letters != "mnk") fields[Field::m] = fields[Field::shape];
  constexpr std::array kSizes{Field::m, Field::n, Field::k, Field::batch};
  for (std::size_t i = 0; sizes && i < letters.size(); ++i) {
    const std::string_view size = (*sizes)[i];
    // "M=4, K=5, N=6" has an order of its own.
    const bool is_named = size.find('=') == 1 && letters.find(ascii_lower(size[0])) != std::string_view::npos;
    const char letter = is_named ? ascii_lower(size[0]) : letters[i];
    fields[kSizes.at(std::string_view("mnkb").find(letter))] = size.substr(is_named ? 2 : 0);
  }
}

}  // namespace rooftile::shapes
