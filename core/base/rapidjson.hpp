// RapidJSON, under a name of its own, so that a program which links us may hold another release of it.
#pragma once

#define RAPIDJSON_NAMESPACE rooftile_rapidjson

#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

namespace rooftile {
namespace rapidjson = ::rooftile_rapidjson;
}  // namespace rooftile
