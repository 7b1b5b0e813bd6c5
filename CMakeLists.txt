cmake_minimum_required(VERSION 3.25)
project(rooftile VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Ranks GEMM configurations for a GPU and says why, without running anything")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Every file instantiates the same templates of the same libraries, and a target compiled as one file does so once.
# The private names of a target's files must therefore differ.
option(ROOFTILE_UNITY "Compile each layer as one file" ON)
set(CMAKE_UNITY_BUILD ${ROOFTILE_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

option(ROOFTILE_INSTALL "Add the rules for installing" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL)
  option(ROOFTILE_PROGRAM "Build the command line too, and not only the C++ library" ON)
  option(ROOFTILE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
  option(ROOFTILE_PRECOMPILE "With clang, precompile the libraries' headers" OFF)
  option(ROOFTILE_TESTS "Build the tests and benchmarks, which need Catch2" ON)

  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  find_program(CCACHE_PROGRAM ccache)
  if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE_PROGRAM}")
  endif()
else()
  include(cmake/subproject.cmake)
endif()

include(cmake/flags.cmake)
# What is built to be installed, or inside another project, ends up among other people's code.
if(SKBUILD OR NOT (EMSCRIPTEN OR (PROJECT_IS_TOP_LEVEL AND CMAKE_BUILD_TYPE STREQUAL "Debug")))
  include(cmake/isolate.cmake)
endif()
include(cmake/libraries.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/precompile.cmake)
endif()
include(cmake/layers.cmake)
include(cmake/embed.cmake)

# A layer may use only those that it names, and theirs.
rooftile_add_layer(device FOLDERS core/base core/io core/device)
rooftile_add_layer(model FOLDERS core/model USES device)
rooftile_add_layer(ops FOLDERS core/ops USES model)
rooftile_add_layer(search FOLDERS core/search USES ops)
rooftile_add_layer(workload FOLDERS core/workload USES search)
rooftile_add_layer(diagnose FOLDERS core/diagnose USES search)
rooftile_add_layer(matching FOLDERS core/matching USES workload diagnose)
rooftile_add_layer(bands FOLDERS core/bands USES device)
rooftile_add_layer(calibrate FOLDERS core/calibrate EXCEPT core/calibrate/fitter USES search)
rooftile_add_layer(importers FOLDERS core/importers USES workload calibrate diagnose)
rooftile_add_layer(bridge FOLDERS core/bridge USES importers)
rooftile_add_layer(commands FOLDERS core/commands USES bridge bands matching)
# Unoptimised, the model's vector code is a hundred times slower, and the tests rank thousands of problems.
set_source_files_properties(core/model/scorer.cpp core/ops/gemm/cost/kernels.cpp core/ops/gemm/cost/top_k.cpp
                            PROPERTIES COMPILE_OPTIONS
                            $<$<OR:$<CONFIG:Debug>,$<CONFIG:>>:-O1>)
rooftile_embed_data(rooftile_device)

# The public headers are those of core/include, and two that the build makes.
set(public_headers "${PROJECT_SOURCE_DIR}/core/include")
set(made_headers "${PROJECT_BINARY_DIR}/include")
configure_file(core/include/rooftile/base/version.hpp.in "${made_headers}/rooftile/base/version.hpp" @ONLY)
configure_file("${library_headers}/tl/expected.hpp" "${made_headers}/rooftile/base/tl/expected.hpp" COPYONLY)
target_include_directories(rooftile_device PUBLIC "${public_headers}")
target_include_directories(rooftile_device SYSTEM PUBLIC "${made_headers}")

if(EMSCRIPTEN AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(wasm)
  return()
endif()

include(cmake/core.cmake)
if(ROOFTILE_PROGRAM)
  include(cmake/program.cmake)
  include(cmake/python.cmake)
endif()
if(ROOFTILE_INSTALL)
  include(cmake/install.cmake)
endif()

if(ROOFTILE_PROGRAM AND ROOFTILE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
