# The command line, with the server and the probe.

# The libraries that only the program and its tests need are never fetched.
function(use_headers package header)
  find_path(${package}_HEADERS "${header}" HINTS ENV CONDA_PREFIX PATH_SUFFIXES include NO_CMAKE_FIND_ROOT_PATH)
  if(NOT ${package}_HEADERS)
    message(FATAL_ERROR "${header} was not found. Install ${package} and put its prefix in CMAKE_PREFIX_PATH, "
                        "or run scripts/build, which installs everything. -DROOFTILE_PROGRAM=OFF builds only "
                        "the C++ library.")
  endif()
  rooftile_link_headers("${${package}_HEADERS}" "${header}")
endfunction()

use_headers(cli11 CLI/CLI.hpp)

# For gzipped files and for links. Like the other archives, it lets the program run wherever it is copied.
use_headers(zlib zlib.h)
use_headers(zlib zconf.h)
find_library(ZLIB_ARCHIVE libz.a HINTS ENV CONDA_PREFIX PATH_SUFFIXES lib REQUIRED)

rooftile_add_layer(host FOLDERS host USES device)
include("${CMAKE_CURRENT_LIST_DIR}/network.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/probe.cmake")
# Only `rooftile fit` makes a whole model, so neither the library nor WASM has the fitter.
rooftile_add_layer(fitter FOLDERS core/calibrate/fitter USES calibrate)
rooftile_add_layer(cli FOLDERS cli USES commands server client probe fitter)
target_link_libraries(rooftile_cli PRIVATE "${ZLIB_ARCHIVE}")

add_executable(rooftile cli/main.cpp)
target_link_libraries(rooftile PRIVATE rooftile_cli)
if(NOT ROOFTILE_SANITIZE)
  # The program then needs only the C library.
  target_link_options(rooftile PRIVATE -static-libstdc++ -static-libgcc LINKER:--strip-debug)
  # Optimising the option parser's header is slow, and gains nothing.
  set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O1)
  # The command line only passes work on. Of a template's copies the linker keeps the first, so the optimised ones lead.
  target_compile_options(rooftile_cli PRIVATE -O0)
  set_target_properties(rooftile_cli PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  get_target_property(layers rooftile_cli LAYERS)
  list(REMOVE_ITEM layers cli)
  foreach(layer IN LISTS layers ITEMS libraries network)
    target_link_libraries(rooftile PRIVATE "$<TARGET_OBJECTS:rooftile_${layer}>")
  endforeach()
endif()
