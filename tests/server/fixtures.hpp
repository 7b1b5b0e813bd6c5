// What the tests of the server and the client share.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <string>

#include "core/device/profile_json.hpp"
#include "tests/support/files.hpp"
#include "web/http/protocol.hpp"

namespace rooftile::test {

inline std::string sample_json() { return read_file(source_path("tests/commands/fixtures/profile-v1.json")); }

inline Profile sample_profile() { return read_profile(sample_json()).value(); }

}  // namespace rooftile::test
