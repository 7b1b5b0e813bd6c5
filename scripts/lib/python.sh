# shellcheck shell=bash
# Builds the Python package from the archives of a native build, BUILD. It runs in the repository's root.

# build_module BUILD ENVIRONMENT compiles the extension module for the Python of that yml file, into
# BUILD/modules/NAME.
build_module() {
  local folder tools python
  folder=$1/modules/$(basename "$2" .yml)
  tools=$(ensure_env scripts/python.yml) && python=$(ensure_env "$2")/bin/python || return
  if [[ ! -f $folder/build.ninja || $(cat "$folder/.environment") != "$python $CXX" ]]; then
    cmake -S python -B "$folder" --fresh -G Ninja --log-level=WARNING -C "$1/modules/settings.cmake" \
      "-DPython_EXECUTABLE=$python" "-Dnanobind_ROOT=$("$tools/bin/python" -m nanobind --cmake_dir)" >/dev/null || return
    echo "$python $CXX" >"$folder/.environment"
  fi
  cmake --build "$folder"
}

# link_python_package BUILD makes BUILD/python/rooftile of links, so that an edit of a source shows at once.
link_python_package() {
  local package=$1/python/rooftile
  build_module "$1" scripts/python.yml && rm -rf "$package" && mkdir -p "$package/_program/bin" &&
    ln -sr python/rooftile/* "$1"/modules/*/_core.*so "$package" && ln -sr "$1/rooftile" "$package/_program/bin"
}
