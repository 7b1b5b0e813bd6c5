# shellcheck shell=bash
# The steps that scripts/build and scripts/test share. They run in the repository's root.

# shellcheck source=scripts/lib/environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"
# shellcheck source=scripts/lib/kernels.sh
source "$(dirname "${BASH_SOURCE[0]}")/kernels.sh"
# shellcheck source=scripts/lib/python.sh
source "$(dirname "${BASH_SOURCE[0]}")/python.sh"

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
configure_sanitize() {
  local prefix
  prefix=$(ensure_env scripts/lint.yml) && CXX=$prefix/bin/clang++ LDFLAGS=-fuse-ld=lld configure "${1:-sanitize}"
}

install_npm_packages() {
  [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

# run_checks PATTERN OPTION... runs the checks of tests/checks whose names match, and ends with their count.
run_checks() {
  local folder=$PWD/build/checks status=0
  rm -rf "$folder" && mkdir -p "$folder/reports"
  cmake -S tests/checks -B "$folder" -G Ninja "${@:2}" >/dev/null
  ctest --test-dir "$folder" --tests-regex "$1" --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" --no-tests=error \
    --output-on-failure --output-junit "$folder/reports/ctest.xml" || status=1
  echo "Took $SECONDS s. What each check printed is in build/checks/Testing/Temporary/LastTest.log."
  python3 tests/checks/summary.py "$folder/reports"
  return "$status"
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
