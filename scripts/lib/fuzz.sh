# shellcheck shell=bash
# What scripts/fuzz and the fuzz stage of scripts/test share. PRESET is `fuzz` or `sanitize`.

readonly MAX_FUZZ_BYTES=8192

fuzz_targets() { basename -a tests/fuzz/seeds/* page; }

# The readers' own short strings, which hold every key, column and marker that they look for.
fuzz_dictionary() {
  grep -rohP --include='*.[ch]pp' '^(?!#include).*' core/{bridge,commands,device,diagnose,importers,io,workload} core/ops/gemm/*.[ch]pp \
    web/{client,http,server} | grep -oP '"(\\.|[^"\\])*"' | LC_ALL=C grep -xP '"[ !#-\[\]-~]{2,48}"' | LC_ALL=C sort -u
}

# build_fuzzers PRESET
build_fuzzers() {
  configure_sanitize "$1" && cmake --build --preset "$1" --target rooftile_fuzz && mkdir -p "build/$1/failures" &&
    fuzz_dictionary >"build/$1/dictionary"
}

# run_fuzzer PRESET TARGET OPTION... CORPUS writes build/PRESET/TARGET.log, and shows its end after a failure.
# The time-out allows for the largest band plans, which are slow under the sanitizers.
run_fuzzer() {
  local folder=build/$1
  "$folder/tests/rooftile_fuzz" --target="$2" -dict="$folder/dictionary" -max_len="$MAX_FUZZ_BYTES" -timeout=300 \
    -artifact_prefix="$folder/failures/$2-" -print_final_stats=1 -print_funcs=0 -reload=0 "${@:3}" \
    "tests/fuzz/seeds/$2" >"$folder/$2.log" 2>&1 && return
  tail -n 80 "$folder/$2.log" >&2
  return 1
}

# One core would otherwise wait, and their output would mix.
run_logged() {
  local status=0
  announce "fuzz $1" "$logged_function" "$1" >"build/checks/fuzz-$1.log" 2>&1 || status=$?
  echo "$status" >"build/checks/fuzz-$1.status"
}

# check_each FUNCTION TARGET... runs one target on each core, and counts each as a test.
check_each() {
  local logged_function=$1 target
  mkdir -p build/checks
  on_each_core run_logged "${@:2}"
  for target in "${@:2}"; do
    cat "build/checks/fuzz-$target.log"
    count_status "fuzz $target" "$(<"build/checks/fuzz-$target.status")"
  done
}
