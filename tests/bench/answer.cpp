// The native half of wasm.ts: answers each line of standard input, and prints how many microseconds it took.
#include "core/commands/answer.hpp"

#include <chrono>
#include <iostream>
#include <string>
#include <tuple>

int main() {
  for (std::string request; std::getline(std::cin, request);) {
    const auto start = std::chrono::steady_clock::now();
    std::ignore = rooftile::ask_json(request);
    const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
    std::cout << elapsed.count() << '\n';
  }
}
