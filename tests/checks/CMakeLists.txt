# Everything that scripts/test and scripts/fuzz run, as tests for CTest, which keeps every core busy. Nothing is
# compiled by this project: the builds are among the tests.
cmake_minimum_required(VERSION 3.25)
project(checks NONE)
enable_testing()

option(FULL "Add the sanitizers, the fuzzers, the real compilers and the slow cases" OFF)
set(FUZZ_SECONDS "" CACHE STRING "Fuzz each target for this long, on the optimised build")

get_filename_component(root ../.. ABSOLUTE)
set(step "${CMAKE_CURRENT_SOURCE_DIR}/steps")
if(FULL)
  set(full --full)
endif()

# check(STAGE/NAME [SECONDS n] [NEEDS setup...] RUN command...) runs in the repository's root. The longest start first.
function(check name)
  cmake_parse_arguments(PARSE_ARGV 1 check "" SECONDS "NEEDS;RUN")
  add_test(NAME ${name} COMMAND ${check_RUN} WORKING_DIRECTORY "${root}")
  # summary.py counts the cases in a check's report in place of the check.
  string(MAKE_C_IDENTIFIER ${name} report)
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED "${check_NEEDS}" SKIP_RETURN_CODE 77
                                          ENVIRONMENT "REPORT=${PROJECT_BINARY_DIR}/reports/${report}.xml")
  if(check_SECONDS)
    set_tests_properties(${name} PROPERTIES COST ${check_SECONDS})
  endif()
endfunction()

# setup(NAME ...) runs once, before the checks that need it, and only if one of them is chosen.
function(setup name)
  check(${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES FIXTURES_SETUP ${name})
endfunction()

# Builds that share a folder need each other, so that they take turns.
setup(npm RUN "${step}" install_npm_packages)
setup(chromium RUN "${step}" ensure_chromium)
setup(firefox RUN "${step}" ensure_env scripts/firefox.yml)
setup(program SECONDS 200 RUN scripts/build native)
setup(suites SECONDS 100 NEEDS program RUN cmake --build --preset native --target suites)
setup(python-package SECONDS 40 NEEDS program RUN cmake --build --preset native --target rooftile_python)
set_tests_properties(suites python-package PROPERTIES RESOURCE_LOCK native-build)
setup(site SECONDS 150 NEEDS npm RUN scripts/build site)
if(FULL)
  setup(sanitize-folder NEEDS program RUN "${step}" configure_sanitize) # The program's build leaves the GPU kernels.
  setup(sanitize-suites NEEDS precompiled RUN cmake --build --preset sanitize --target suites)
else()
  setup(sanitize-folder RUN "${step}" configure_sanitize)
endif()
setup(precompiled NEEDS sanitize-folder RUN cmake --build --preset sanitize --target precompiled precompiled_tests)

check(lint/clang-format RUN "${step}" format_cpp)
check(lint/type-names NEEDS sanitize-folder RUN "${step}" compile_headers_together)
check(lint/shellcheck RUN "${step}" check_shell_scripts)
check(lint/ruff-check RUN "${step}" linter ruff check)
check(lint/ruff-format RUN "${step}" linter ruff format --check)
check(lint/mypy RUN "${step}" linter mypy)
check(lint/biome NEEDS npm RUN npm run --silent lint)
check(lint/tsc NEEDS npm RUN npm run --silent typecheck)

check(tidy/native SECONDS 150 NEEDS precompiled RUN "${step}" tidy_native)
check(tidy/python NEEDS sanitize-folder RUN "${step}" tidy_python)
check(tidy/wasm NEEDS sanitize-folder RUN "${step}" tidy_wasm)

file(GLOB suites RELATIVE "${root}/tests" "${root}/tests/*/*_test.cpp")
list(TRANSFORM suites REPLACE "/.*" "")
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
  check(unit/${suite} SECONDS 10 NEEDS suites RUN "${step}" run_catch2 build/native/tests/test_${suite})
  if(FULL)
    check(unit/${suite}-sanitized SECONDS 60 NEEDS sanitize-suites
          RUN "${step}" run_catch2 build/sanitize/tests/test_${suite})
  endif()
endforeach()

file(GLOB fuzz_targets RELATIVE "${root}/tests/fuzz/seeds" "${root}/tests/fuzz/seeds/*")
if(FUZZ_SECONDS)
  setup(fuzz-folder RUN "${step}" configure_sanitize fuzz)
  setup(fuzzers NEEDS fuzz-folder RUN "${step}" build_fuzzers fuzz)
  check(fuzz/page NEEDS npm RUN "${step}" fuzz_page_for ${FUZZ_SECONDS})
  foreach(target IN LISTS fuzz_targets)
    check(fuzz/${target} NEEDS fuzzers RUN "${step}" fuzz_for ${FUZZ_SECONDS} ${target})
  endforeach()
elseif(FULL)
  setup(fuzzers NEEDS sanitize-suites RUN "${step}" build_fuzzers sanitize)
  check(fuzz/page NEEDS npm RUN node tests/fuzz/page.ts 1 1000)
  foreach(target IN LISTS fuzz_targets)
    check(fuzz/${target} SECONDS 60 NEEDS fuzzers RUN "${step}" fuzz_briefly ${target})
  endforeach()
else()
  check(fuzz/page NEEDS npm RUN node tests/fuzz/page.ts 1 100)
endif()

foreach(suite IN ITEMS sets quantised moe serving)
  check(accuracy/${suite} SECONDS 10 NEEDS program RUN "${step}" run_shared_tool accuracy --suite ${suite})
endforeach()
foreach(kind IN ITEMS times files)
  check(accuracy/cases-${kind} NEEDS program RUN "${step}" run_shared_tool cases --only ${kind})
endforeach()
# All of the models' cases but ignore_first_layer_whole. It wants fp4 experts in a layer that its config ignores
# whole, where vLLM and SGLang leave them in bf16; tests/workload/layer_types_test.cpp holds that rule.
foreach(name IN ITEMS ignore_dense two_config sidecar low_rank window t5 situ encoder whisper mamba2 many)
  check(accuracy/cases-models-${name} NEEDS program RUN "${step}" run_shared_tool cases --only models/${name})
endforeach()

check(browser/playwright SECONDS 200 NEEDS program site chromium firefox RUN "${step}" run_playwright ${full})

check(python/pytest SECONDS 10 NEEDS python-package RUN tests/python/run)
if(FULL)
  setup(python-dist NEEDS python-package site RUN "${step}" build_python_dist build/native)
  check(python/torch SECONDS 200 NEEDS python-package RUN tests/python/run --torch)
  check(python/install SECONDS 600 NEEDS python-dist RUN tests/python/run tests/python/install)
endif()

# compiler_check(NAME [SOURCE...]) runs tests/compilers/check-NAME with --full. Without, it runs a sample if the files
# that match the SOURCEs differ from those that last passed.
function(compiler_check name)
  set(script tests/compilers/check-${name})
  if(FULL)
    check(compilers/${name} SECONDS 300 NEEDS program RUN ${script} --full)
  elseif(ARGN)
    check(compilers/${name} SECONDS 60 NEEDS program RUN "${step}" run_if_changed ${script} ${ARGN})
  endif()
endfunction()

compiler_check(aarch64)
compiler_check(cutlass core/ops/gemm/*/cutlass* core/ops/gemm/families/blocks.* core/ops/gemm/families/completion.*
               tests/compilers/cutlass*)
compiler_check(descriptors native-probe/kernels tests/gpu/checks/descriptor* tests/compilers/cutlass.yml)
compiler_check(drivers native-probe/gpu/api.hpp native-probe/gpu/*driver.* tests/gpu/checks/header* scripts/cuda.yml
               tests/compilers/triton-3.6.yml)
compiler_check(kernels native-probe/kernels native-probe/gpu/products.* tests/gpu/checks scripts/lib/kernels.sh
               scripts/cuda.yml scripts/rocm.yml)
compiler_check(moe core/ops/moe/kernel.* core/ops/gemm/families/triton_* tests/compilers/moe*
               tests/compilers/triton* python/rooftile/bench/moe_kernel.py)
compiler_check(triton core/ops/gemm/*triton* core/ops/gemm/families/blocks.* tests/compilers/triton*)

file(GLOB scripts RELATIVE "${root}" "${root}/tests/system/check-*")
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/check-" "" name ${script})
  set(needs program)
  if(name MATCHES "^(install|package)$")
    list(APPEND needs site chromium)
  endif()
  check(system/${name} SECONDS 20 NEEDS ${needs} RUN ${script} ${full})
endforeach()
