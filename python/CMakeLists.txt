# The extension module, for one Python. cmake/python.cmake says how this file is used.
cmake_minimum_required(VERSION 3.25)
project(rooftile_module LANGUAGES CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(Threads REQUIRED)
  include("${ROOFTILE_BINDING}")
  set(static_runtime -static-libstdc++ -static-libgcc)
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
find_package(nanobind CONFIG REQUIRED)

# nanobind takes the stable ABI from Python 3.12.
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS module.cpp)
target_compile_features(_core PRIVATE cxx_std_20)
target_link_libraries(_core PRIVATE rooftile_binding)
# It shares a process with PyTorch, so it exports its entry point alone.
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: PyInit__core; local: *; };\n")
target_link_options(_core PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map" ${static_runtime})

# The prefix is the package's _program, which takes the program and its files.
install(TARGETS _core DESTINATION .. COMPONENT module)
if(PROJECT_IS_TOP_LEVEL)
  install(CODE [[file(RPATH_REMOVE FILE "${CMAKE_INSTALL_PREFIX}/../$<TARGET_FILE_NAME:_core>")]] COMPONENT module)
endif()
