// What both modules answer when they run out of memory. The page knows it by its field, and starts a new
// worker, since a module's memory never shrinks.
#pragma once

#include <new>

namespace rooftile {

// The C++ library that we link is built without exceptions, and its operator new would abort.
inline void throw_when_out_of_memory() {
  std::set_new_handler([] { throw std::bad_alloc(); });
}

inline constexpr const char* kOutOfMemoryReply =
    R"({"error":{"code":"limit_exceeded","field":"memory","message":)"
    R"("This needs more memory than the WebAssembly build can get, which is 2 GiB at most. )"
    R"(Give a smaller input, or use the command line."}})";

}  // namespace rooftile
