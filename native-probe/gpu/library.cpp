#include "native-probe/gpu/library.hpp"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>

#include <filesystem>
#include <span>
#include <system_error>

#include "host/environment.hpp"

namespace rooftile::probe::gpu {
namespace {

using Folders = std::vector<std::string>;  // Each ends in a slash. The empty one is the loader's path.

void add_matches(Folders& folders, const std::string& pattern) {
  glob_t found{};
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) {
    const std::span paths(found.gl_pathv, found.gl_pathc);
    folders.insert(folders.end(), paths.rbegin(), paths.rend());  // Later versions sort last.
  }
  globfree(&found);
}

Folders named_rocm_folders() {
  Folders folders;
  for (const char* name : {"ROCM_PATH", "HIP_PATH"}) {
    if (const std::string root = environment_variable(name); !root.empty()) folders.push_back(root + "/lib/");
  }
  return folders;
}

Folders system_rocm_folders() {
  Folders folders{"", "/opt/rocm/lib/"};
  add_matches(folders, "/opt/rocm-*/lib/");
  return folders;
}

// PyTorch's wheels for ROCm carry a runtime of their own.
Folders torch_folders() {
  Folders prefixes;
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (const std::string prefix = environment_variable(name); !prefix.empty()) prefixes.push_back(prefix);
  }
  if (const std::string home = environment_variable("HOME"); !home.empty())
    prefixes.push_back(home + "/.local");
  prefixes.insert(prefixes.end(), {"/usr/local", "/usr"});
  Folders folders;
  for (const std::string& prefix : prefixes)
    add_matches(folders, prefix + "/lib*/python3*/*-packages/torch/lib/");
  return folders;
}

}  // namespace

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates) {
  for (const std::string& candidate : candidates) {
    handle_ = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    const char* said = dlerror();
    const std::string error = said == nullptr ? "" : said;
    const bool is_absent = error.starts_with(candidate + ": cannot open");
    if (!is_absent && load_error_.empty()) load_error_ = error;
  }
}

std::string SharedLibrary::file_name() const {
  link_map* map = nullptr;
  if (!is_loaded() || dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) return "";
  std::error_code ignored;
  return std::filesystem::canonical(map->l_name, ignored).filename().string();
}

void* SharedLibrary::find(const char* symbol) const { return is_loaded() ? dlsym(handle_, symbol) : nullptr; }

// The bare libcuda.so may be the toolkit's stub.
std::vector<std::string> cuda_libraries() { return {"libcuda.so.1"}; }

// Among folders of one standing the newest runtime wins, since a distribution's may be too old for the GPU.
std::vector<std::string> hip_libraries() {
  std::vector<std::string> libraries;
  for (const Folders& folders : {named_rocm_folders(), system_rocm_folders(), torch_folders()}) {
    for (const char* version : {".7", ".6", ".5", ""}) {
      for (const std::string& folder : folders) libraries.push_back(folder + "libamdhip64.so" + version);
    }
  }
  return libraries;
}

}  // namespace rooftile::probe::gpu
