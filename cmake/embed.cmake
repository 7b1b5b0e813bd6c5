# Embeds files of data/ in the program, for core/base/embedded.hpp. Included, this file defines rooftile_embed_data;
# the build then runs it as a script to write the source.
if(CMAKE_SCRIPT_MODE_FILE)
  cmake_policy(VERSION 3.25)
  include("${CMAKE_CURRENT_LIST_DIR}/inline_modules.cmake")
  file(STRINGS "${LIST}" paths)
  set(entries "")
  foreach(path IN LISTS paths)
    file(READ "${DATA}/${path}" text)
    if(path MATCHES "^(architectures|devices|model)/")
      # Safe, as no JSON string holds a line break.
      string(REGEX REPLACE "\r?\n[ \t]*" "" text "${text}")
    endif()
    if(path MATCHES "^model/.*constants")
      # The page downloads these. Only its lists of weights have a digit before a space, and those read ".5".
      string(REGEX REPLACE "([0-9] -?)0\\." "\\1." text "${text}")
      string(REPLACE "\": " "\":" text "${text}")
    endif()
    if(path STREQUAL "templates/triton_bench.py")
      inline_modules(text "${DATA}/../python/rooftile/bench")
    endif()
    string(APPEND entries "    {\"${path}\", R\"embedded(${text})embedded\"sv},\n")
  endforeach()
  list(LENGTH paths count)
  file(WRITE "${OUTPUT}"
       "#include <array>\n#include \"core/base/embedded.hpp\"\n"
       "using namespace std::string_view_literals;\n"
       "std::span<const rooftile::EmbeddedFile> rooftile::embedded_files() {\n"
       "  static constexpr std::array<EmbeddedFile, ${count}> kFiles{{\n${entries}  }};\n  return kFiles;\n}\n")
  return()
endif()

# rooftile_embed_data(TARGET [REGEX]) takes only the paths that match, if given. A program's own files replace a library's.
function(rooftile_embed_data target)
  set(data "${PROJECT_SOURCE_DIR}/data")
  file(GLOB paths CONFIGURE_DEPENDS RELATIVE "${data}" "${data}/architectures/*.json" "${data}/devices/*.json"
       "${data}/model/*.json" "${data}/model/*/constants.json" "${data}/templates/*.*")

  if(ARGN)
    list(FILTER paths INCLUDE REGEX "${ARGN}")
  endif()

  # The list is rewritten only when it changes, so removing a file rebuilds too.
  set(list "${CMAKE_CURRENT_BINARY_DIR}/generated/embedded.txt")
  set(output "${CMAKE_CURRENT_BINARY_DIR}/generated/embedded.cpp")
  list(JOIN paths "\n" lines)
  file(CONFIGURE OUTPUT "${list}" CONTENT "${lines}")
  list(TRANSFORM paths PREPEND "${data}/")
  file(GLOB inlined CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/python/rooftile/bench/*.py"
       "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/inline_modules.cmake")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DDATA=${data}" "-DLIST=${list}" "-DOUTPUT=${output}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    DEPENDS ${paths} ${inlined} "${list}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    COMMENT "Embedding data/"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  set_source_files_properties("${output}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
