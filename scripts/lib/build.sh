# shellcheck shell=bash
# The steps that scripts/build and scripts/test share. They run in the repository's root.

# shellcheck source=scripts/lib/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"
# shellcheck source=scripts/lib/kernels.sh
source "$(dirname "${BASH_SOURCE[0]}")/kernels.sh"

# Ninja's own default starts two more compilers than there are cores.
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# A build folder remembers its compiler and libraries, so it starts afresh when the environment has changed.
configure() {
  local preset=$1 stamp=build/$1/.environment options=() sqlite
  [[ -f $stamp && $(<"$stamp") == "$ROOFTILE_ENV $CXX" ]] || options=(--fresh)
  # If this cannot be installed, the store uses the system's SQLite.
  if [[ $preset != wasm ]] && sqlite=$(ensure_env scripts/sqlite.yml); then
    options+=("-DROOFTILE_SQLITE_LIBRARY=$sqlite/lib/libsqlite3.so.0")
  fi
  cmake --preset "$preset" --log-level=WARNING "${options[@]}" >/dev/null && echo "$ROOFTILE_ENV $CXX" >"$stamp"
}

# configure_sanitize [PRESET]
# shellcheck disable=SC2120
configure_sanitize() {
  local prefix
  prefix=$(ensure_env scripts/lint.yml) && CXX=$prefix/bin/clang++ LDFLAGS=-fuse-ld=lld configure "${1:-sanitize}"
}

install_npm_packages() {
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

# usage SCRIPT ARGUMENT... prints the script's opening comment and exits, with 2 unless help was asked for.
usage() {
  local text
  text=$(sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$1")
  if [[ ${2-} == -h || ${2-} == --help ]]; then
    echo "$text"
    exit 0
  fi
  printf 'Unexpected arguments: %s\n\n%s\n' "${*:2}" "$text" >&2
  exit 2
}
