# The core's header-only libraries. Each is linked into a folder of the build, which is all that the compiler sees:
# the prefix's whole include folder holds native system headers, which would break the WASM build.
include("${CMAKE_CURRENT_LIST_DIR}/fetch.cmake")
set(library_headers "${PROJECT_BINARY_DIR}/libraries")
file(MAKE_DIRECTORY "${library_headers}")

function(rooftile_link_headers folder header)
  string(REGEX MATCH "^[^/]+" top "${header}")
  file(CREATE_LINK "${folder}/${top}" "${library_headers}/${top}" SYMBOLIC)
endfunction()

# For find_path, which sees the `header` and `recent` of its caller. Distributions ship releases that are too old.
function(rooftile_is_recent result folder)
  file(STRINGS "${folder}/${header}" lines REGEX "#define ${recent}")
  if(NOT lines)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to the folder of `header`, which defines what matches `recent` in a release that will do. `url` holds
# the release in environment.yml. Our sdist carries them all in build/vendor.
function(rooftile_find_library result package header recent url sha256)
  set(found ROOFTILE_${package}_HEADERS)
  find_path(${found} "${header}" HINTS "${PROJECT_SOURCE_DIR}/build/vendor" ENV CONDA_PREFIX
            PATH_SUFFIXES include include/eigen3 eigen3 VALIDATOR rooftile_is_recent NO_CMAKE_FIND_ROOT_PATH)
  set(folder "${${found}}")
  if(NOT folder)
    rooftile_fetch_library(folder ${package} "${header}" "${url}" ${sha256})
  endif()
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

function(rooftile_use_library package header recent url sha256)
  rooftile_find_library(folder ${package} "${header}" "${recent}" "${url}" ${sha256})
  rooftile_link_headers("${folder}" "${header}")
endfunction()

rooftile_use_library(cpp-expected tl/expected.hpp "TL_EXPECTED_VERSION_MINOR [3-9]"
                     https://github.com/TartanLlama/expected/archive/v1.3.1.tar.gz
                     9a04f4f472fbb5c30bf60402f1ca626c4a76987f867978d0b8a35d7ab3fb8fe7)
rooftile_use_library(eigen Eigen/Version "EIGEN_MAJOR_VERSION 5"
                     https://gitlab.com/libeigen/eigen/-/archive/5.0.1/eigen-5.0.1.tar.gz
                     e9c326dc8c05cd1e044c71f30f1b2e34a6161a3b6ecf445d56b53ff1669e3dec)
rooftile_use_library(fast_float fast_float/float_common.h "FASTFLOAT_VERSION_MAJOR 8"
                     https://github.com/fastfloat/fast_float/archive/v8.1.0.tar.gz
                     4bfabb5979716995090ce68dce83f88f99629bc17ae280eae79311c5340143e1)
rooftile_use_library(fmt fmt/base.h "FMT_VERSION 120[2-9]"
                     https://github.com/fmtlib/fmt/archive/12.2.0.tar.gz
                     8b852bb5aa6e7d8564f9e81394055395dd1d1936d38dfd3a17792a02bebd7af0)
rooftile_use_library(nlohmann_json nlohmann/detail/abi_macros.hpp "NLOHMANN_JSON_VERSION_MINOR 1[2-9]"
                     https://github.com/nlohmann/json/archive/v3.12.0.tar.gz
                     4b92eb0c06d10683f7447ce9406cb97cd4b453be18d7279320f7b2f025c10187)
# Its last numbered release is of 2016, and every later one has that number too.
rooftile_use_library(rapidjson rapidjson/rapidjson.h "RAPIDJSON_MALLOC"
                     https://github.com/Tencent/rapidjson/archive/24b5e7a8b27f42fa16b96fc70aade9106cf7102f.tar.gz
                     2d2601a82d2d3b7e143a3c8d43ef616671391034bc46891a9816b79cf2d3e7a8)

add_library(rooftile_libraries STATIC "${CMAKE_CURRENT_LIST_DIR}/fmt.cpp" "${CMAKE_CURRENT_LIST_DIR}/libstdcxx.cpp")
target_include_directories(rooftile_libraries SYSTEM PUBLIC "${library_headers}")
