# The Python package. pip builds its module here, for the Python that runs it. A checkout builds python/ as a project
# of its own, once for each Python and against the archives of this build: see scripts/lib/python.sh.
rooftile_add_layer(binding FOLDERS python/binding USES commands host)

if(SKBUILD)
  add_subdirectory(python)
  return()
endif()

get_target_property(layers rooftile_binding LAYERS)
list(TRANSFORM layers PREPEND rooftile_)
export(TARGETS ${layers} rooftile_libraries FILE modules/binding.cmake)
set(settings "set(ROOFTILE_BINDING [[${PROJECT_BINARY_DIR}/modules/binding.cmake]] CACHE FILEPATH \"\" FORCE)\n")
foreach(name CMAKE_BUILD_TYPE CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS_DEBUG)
  string(APPEND settings "set(${name} [[${${name}}]] CACHE STRING \"\" FORCE)\n")
endforeach()
file(WRITE "${PROJECT_BINARY_DIR}/modules/settings.cmake" "${settings}")

# Leaves a package to import in python/ of the build folder.
add_custom_target(rooftile_python
                  COMMAND bash -ec [[source scripts/lib/build.sh && link_python_package "$0"]] "${PROJECT_BINARY_DIR}"
                  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" VERBATIM)
add_dependencies(rooftile_python ${layers} rooftile_libraries)
