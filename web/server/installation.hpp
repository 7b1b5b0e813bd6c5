// The files that come with the program, wherever it has been put.
#pragma once

#include <filesystem>
#include <initializer_list>

namespace rooftile {

// The first of `places` that exists, each relative to the folder that really holds the program; empty if none
// does. Only a file of root or of the program's owner counts: beside a copy in /tmp, anyone can put one.
std::filesystem::path find_with_program(std::initializer_list<std::filesystem::path> places);

}  // namespace rooftile
