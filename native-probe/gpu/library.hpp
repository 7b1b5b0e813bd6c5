// A vendor's shared library, loaded at run time.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace rooftile::probe::gpu {

// It is never unloaded, since a driver leaves threads running.
class SharedLibrary {
 public:
  // The first of `candidates` that loads. Each is a path, or a name for the loader to find.
  explicit SharedLibrary(const std::vector<std::string>& candidates);

  [[nodiscard]] bool is_loaded() const { return handle_ != nullptr; }
  // The loader's words on a candidate that exists and did not load, such as for want of another library.
  [[nodiscard]] const std::string& load_error() const { return load_error_; }

  // The name of its file behind any links, which holds the exact release: "libcuda.so.575.57.08".
  [[nodiscard]] std::string file_name() const;

  template <class Type>
  void bind_optional(Type*& function, const char* symbol) const {
    function = reinterpret_cast<Type*>(find(symbol));
  }

  template <class Type>
  void bind(Type*& function, const char* symbol) {
    bind_optional(function, symbol);
    if (function == nullptr && !missing_) missing_ = symbol;
  }

  // The first symbol that `bind` did not find.
  [[nodiscard]] const std::optional<std::string>& missing() const { return missing_; }

 private:
  [[nodiscard]] void* find(const char* symbol) const;

  void* handle_ = nullptr;
  std::string load_error_;
  std::optional<std::string> missing_;
};

// Where each vendor's library may be, in the order to try.
std::vector<std::string> cuda_libraries();
std::vector<std::string> hip_libraries();

}  // namespace rooftile::probe::gpu
