// A long text given a piece at a time, so that it is never whole in memory.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "core/base/parallel.hpp"

namespace rooftile {

using TextSink = std::function<void(std::string_view text)>;

// Gives `sink` the texts of 0 to `count`, in order. They are made in parallel, a batch at a time.
void write_in_order(std::size_t count, const std::function<std::string(std::size_t)>& text_of,
                    const ParallelFor& run, const TextSink& sink);

}  // namespace rooftile
