# shellcheck shell=bash
# Builds the Python package from the archives of a native build, BUILD. It runs in the repository's root.

# The stable ABI serves the first and all later. The two before it each need a module of their own.
PYTHON_ENVIRONMENTS=(scripts/python{,-3.11,-3.10}.yml)

# build_module BUILD ENVIRONMENT compiles the extension module for the Python of that yml file, in BUILD/modules/NAME.
build_module() {
  local settings=$1/modules/settings.cmake folder tools python stamp
  folder=$1/modules/$(basename "$2" .yml)
  tools=$(ensure_env scripts/python.yml) && python=$(ensure_env "$2")/bin/python || return
  stamp="$tools $python $(<"$settings")"
  if [[ ! -f $folder/.environment || $(<"$folder/.environment") != "$stamp" ]]; then
    cmake -S python -B "$folder" --fresh -G Ninja --log-level=WARNING -C "$settings" "-DPython_EXECUTABLE=$python" \
      "-Dnanobind_ROOT=$("$tools/bin/python" -m nanobind --cmake_dir)" >/dev/null || return
    echo "$stamp" >"$folder/.environment"
  fi
  cmake --build "$folder"
}

# link_python_package BUILD makes BUILD/python/rooftile of links, so that an edit of a source shows at once.
link_python_package() {
  local package=$1/python/rooftile
  build_module "$1" scripts/python.yml && rm -rf "$package" && mkdir -p "$package/_program/bin" &&
    ln -sr python/rooftile/* "$1/modules/python/_core.abi3.so" "$package" && ln -sr "$1/rooftile" "$package/_program/bin"
}

# platform_tag FOLDER names the newest C library that a file of the folder asks for.
platform_tag() {
  echo "manylinux_2_$(grep -raohP '\bGLIBC_2\.\K\d+(?=[.\x00])' "$1" | sort -n | tail -1)_$(uname -m)"
}

# build_python_dist BUILD leaves in build/dist one wheel for every Python, and an sdist that needs no download.
build_python_dist() {
  local stage=$1/wheel tools environment carried=()
  tools=$(ensure_env scripts/python.yml)
  rm -rf "$stage" build/dist
  mkdir -p "$stage/vendor"
  cmake --install "$1" --component program --prefix "$stage/rooftile/_program" --strip >/dev/null
  for environment in "${PYTHON_ENVIRONMENTS[@]}"; do
    build_module "$1" "$environment"
    cmake --install "$1/modules/$(basename "$environment" .yml)" --prefix "$stage/rooftile/_program" >/dev/null
  done
  "$tools/bin/python" -m build --quiet --no-isolation --wheel --outdir build/dist -Cwheel.cmake=false -Cwheel.platlib=true \
    "-Cwheel.force-include.$stage/rooftile=rooftile" "-Cwheel.tags=cp310-abi3-$(platform_tag "$stage/rooftile")"

  cp -rL "$1"/libraries/{CLI,Eigen,fast_float,fmt,hwy,nlohmann,rapidjson,sqlite3.h,tl} "$ROOFTILE_ENV/include/httplib.h" \
    "$stage/vendor"
  if [[ -d build/kernels ]]; then carried=(-Csdist.force-include.build/kernels=build/kernels); fi
  "$tools/bin/python" -m build --quiet --no-isolation --sdist --outdir build/dist "${carried[@]}" \
    -Csdist.force-include.build/site=build/site "-Csdist.force-include.$stage/vendor=build/vendor"
  ls build/dist/*
}
