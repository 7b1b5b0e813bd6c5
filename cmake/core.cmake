# Rooftile::core: the core as one archive and its headers, the same inside another project as when installed. Its
# users see none of our compiler flags, folders or libraries.
add_library(rooftile_core STATIC)
add_library(Rooftile::core ALIAS rooftile_core)
set_target_properties(rooftile_core PROPERTIES EXPORT_NAME core OUTPUT_NAME rooftile LINKER_LANGUAGE CXX)
target_compile_features(rooftile_core INTERFACE cxx_std_20)
target_include_directories(rooftile_core SYSTEM INTERFACE "$<BUILD_INTERFACE:${public_headers}>"
                                                          "$<BUILD_INTERFACE:${made_headers}>"
                                                          "$<INSTALL_INTERFACE:include>")
# GCC exports the standard library's templates whatever visibility it is asked for, and with them our copy of nlohmann/json.
target_link_options(rooftile_core INTERFACE "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs=librooftile.a>")

get_target_property(layers rooftile_commands LAYERS)
foreach(layer IN LISTS layers ITEMS libraries)
  target_sources(rooftile_core PRIVATE "$<TARGET_OBJECTS:rooftile_${layer}>")
  add_dependencies(rooftile_core rooftile_${layer})
endforeach()
