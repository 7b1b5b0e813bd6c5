# shellcheck shell=bash
# The steps of scripts/fuzz, and of the fuzz stage of scripts/test. PRESET is `fuzz` or `sanitize`.

readonly MAX_FUZZ_BYTES=8192

# The readers' own short strings, which hold every key, column and marker that they look for.
fuzz_dictionary() {
  grep -rohP --include='*.[ch]pp' '^(?!#include).*' core/{bridge,commands,device,diagnose,importers,io,workload} core/ops/gemm/*.[ch]pp \
    web/{client,http,server} | grep -oP '"(\\.|[^"\\])*"' | LC_ALL=C grep -xP '"[ !#-\[\]-~]{2,48}"' | LC_ALL=C sort -u
}

# build_fuzzers PRESET
build_fuzzers() {
  cmake --build --preset "$1" --target rooftile_fuzz && mkdir -p "build/$1/failures" &&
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

# A count of inputs, and not a time, so that a failure repeats. Each target takes about as long.
fuzz_briefly() {
  local -A runs=([links]=10000 [profilers]=1500 [profiles]=5000 [requests]=5000 [tables]=2000 [text]=3000 [workloads]=1200)
  local corpus=build/sanitize/corpus/$1
  rm -rf "$corpus" && mkdir -p "$corpus" && run_fuzzer sanitize "$1" -seed=1 -runs="${runs[$1]}" "$corpus"
}

# Real files are long, and their openings tell as much.
seed_from_samples() {
  local file count=0
  [[ $1 =~ ^(profilers|workloads|tables)$ && -d ${ROOFTILE_SHARED-}/samples ]] || return 0
  while IFS= read -r -d '' file; do
    count=$((count + 1))
    head -c "$MAX_FUZZ_BYTES" "$file" >"$2/sample-$count"
  done < <(find "$ROOFTILE_SHARED/samples" -type f -print0)
}

# fuzz_for SECONDS TARGET. libFuzzer counts only the time on the clock, so it runs again until it has had its time on
# a core.
fuzz_for() {
  local seconds=$1 target=$2 corpus=build/fuzz/corpus/$2 log=build/fuzz/$2.log spent=0 inputs=0 user system
  mkdir -p "$corpus"
  seed_from_samples "$target" "$corpus"
  while ((spent < seconds)); do
    local TIMEFORMAT='%0U %0S'
    { time run_fuzzer fuzz "$target" -max_total_time=$((seconds - spent + 1)) "$corpus" 2>&3; } 3>&2 2>"$log.time" || return
    read -r user system <"$log.time"
    spent=$((spent + user + system))
    inputs=$((inputs + $(grep -oP 'number_of_executed_units: \K\d+' "$log")))
  done
  echo "$target: $inputs inputs in $spent s of CPU time"
}

fuzz_page_for() { node tests/fuzz/page.ts "$RANDOM$RANDOM" 1000 "$1"; }
