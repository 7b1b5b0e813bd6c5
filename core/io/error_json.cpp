#include "core/io/error_json.hpp"

namespace rooftile {

constexpr json::Table<Error> kErrorJson{"CoreError",
                                        {{"code", [](auto& error) { return name_of(error.code); }},
                                         {"field", [](auto& error) { return error.field; }},
                                         {"message", [](auto& error) { return error.message; }}}};

}  // namespace rooftile
