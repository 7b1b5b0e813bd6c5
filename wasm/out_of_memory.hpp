// What both modules answer when they run out of memory. The page knows it by its field, and starts a new
// worker, since a module's memory never shrinks.
#pragma once

namespace rooftile {

inline constexpr const char* kOutOfMemoryReply =
    R"({"error":{"code":"limit_exceeded","field":"memory","message":)"
    R"("This needs more memory than the WebAssembly build can get, which is 2 GiB at most. )"
    R"(Give a smaller input, or use the command line."}})";

}  // namespace rooftile
