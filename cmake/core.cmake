# Rooftile::core: the core as one archive and one header, the same inside another project as when installed. Its
# users see none of our compiler flags, folders or libraries.
set(public_headers "${PROJECT_BINARY_DIR}/include")
set(public_header "${public_headers}/rooftile/rooftile.hpp")

configure_file("${library_headers}/tl/expected.hpp" "${public_headers}/rooftile/tl/expected.hpp" COPYONLY)
file(GLOB_RECURSE core_headers "${PROJECT_SOURCE_DIR}/core/*.hpp")
add_custom_command(
  OUTPUT "${public_header}"
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DVERSION=${PROJECT_VERSION}" "-DOUTPUT=${public_header}"
          -P "${CMAKE_CURRENT_LIST_DIR}/join_headers.cmake"
  DEPENDS ${core_headers} "${CMAKE_CURRENT_LIST_DIR}/join_headers.cmake"
  COMMENT "Joining the public headers"
  VERBATIM)
add_custom_target(rooftile_header DEPENDS "${public_header}")

add_library(rooftile_core STATIC)
add_dependencies(rooftile_core rooftile_header)
add_library(Rooftile::core ALIAS rooftile_core)
set_target_properties(rooftile_core PROPERTIES EXPORT_NAME core OUTPUT_NAME rooftile LINKER_LANGUAGE CXX)
target_compile_features(rooftile_core INTERFACE cxx_std_20)
target_include_directories(rooftile_core SYSTEM INTERFACE "$<BUILD_INTERFACE:${public_headers}>"
                                                          "$<INSTALL_INTERFACE:include>")
# GCC exports the standard library's templates whatever visibility it is asked for, and with them our copy of nlohmann/json.
target_link_options(rooftile_core INTERFACE "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs=librooftile.a>")

get_target_property(layers rooftile_api LAYERS)
foreach(layer IN LISTS layers ITEMS libraries)
  target_sources(rooftile_core PRIVATE "$<TARGET_OBJECTS:rooftile_${layer}>")
  add_dependencies(rooftile_core rooftile_${layer})
endforeach()
