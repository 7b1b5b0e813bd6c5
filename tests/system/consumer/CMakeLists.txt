# A project that is hard on the library: strict, with fast-math, names like ours, and the core in a shared library.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD ON)
add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-field-initializers -ffast-math)
foreach(name fmt eigen nlohmann_json expected core precompiled suites test_support)
  add_library(${name} INTERFACE)
endforeach()

add_subdirectory(example)
if(NOT TARGET Rooftile::core)  # What a subfolder imports is not seen here.
  find_package(Rooftile REQUIRED)
endif()

add_library(plugin SHARED plugin.cpp)
target_link_libraries(plugin PRIVATE Rooftile::core)
target_link_options(plugin PRIVATE LINKER:--no-undefined)
# With the whole archive, any function that this compiler's C++ library lacks is an error.
add_executable(host host.cpp)
target_link_libraries(host PRIVATE plugin "$<LINK_LIBRARY:WHOLE_ARCHIVE,Rooftile::core>")
set_target_properties(plugin host PROPERTIES UNITY_BUILD OFF)
