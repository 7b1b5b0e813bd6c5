# The command line, with the server and the probe.

# What is not headers alone is never fetched, and nor is what only the tests need.
string(CONCAT ways_to_libraries "The program needs OpenSSL 3 and zlib: `apt install libssl-dev zlib1g-dev`, or "
       "`dnf install openssl-devel zlib-devel`. A prefix of your own goes in CMAKE_PREFIX_PATH. scripts/build "
       "installs everything, and -DROOFTILE_PROGRAM=OFF builds only the C++ library.")

function(use_headers package header)
  find_path(${package}_HEADERS "${header}" HINTS ENV CONDA_PREFIX PATH_SUFFIXES include NO_CMAKE_FIND_ROOT_PATH)
  if(NOT ${package}_HEADERS)
    message(FATAL_ERROR "${header} of ${package} was not found. ${ways_to_libraries}")
  endif()
  rooftile_link_headers("${${package}_HEADERS}" "${header}")
endfunction()

# With archives, the program runs wherever it is copied. pip builds for one machine, whose own libraries serve.
function(find_compiled_library result name)
  if(NOT SKBUILD)
    set(name lib${name}.a)
  endif()
  find_library(${result} ${name} HINTS ENV CONDA_PREFIX PATH_SUFFIXES lib)
  if(NOT ${result})
    message(FATAL_ERROR "The library ${name} was not found. ${ways_to_libraries}")
  endif()
endfunction()

rooftile_use_library(cli11 CLI/Version.hpp "CLI11_VERSION_MINOR [7-9]"
                     https://github.com/CLIUtils/CLI11/archive/v2.7.2.tar.gz
                     46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da)

# For gzipped files and for links.
use_headers(zlib zlib.h)
use_headers(zlib zconf.h)
find_compiled_library(ZLIB_ARCHIVE z)

# A program or a module with these needs only the C library. Fedora's compiler comes without their archives.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ ROOFTILE_HAS_STATIC_RUNTIME)
if(ROOFTILE_HAS_STATIC_RUNTIME)
  set(static_runtime -static-libstdc++ -static-libgcc)
endif()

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
  target_link_options(rooftile PRIVATE ${static_runtime} LINKER:--strip-debug)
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
