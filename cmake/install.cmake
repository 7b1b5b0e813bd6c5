# Installing, and CPack's archive. The folders are fixed, as the program finds its files relative to itself
# (web/server/installation.hpp), and one archive serves every distribution.
include(CMakePackageConfigHelpers)

set(manual share/doc/rooftile)

install(TARGETS rooftile_core EXPORT Rooftile DESTINATION lib COMPONENT library)
install(DIRECTORY "${public_headers}/" "${made_headers}/" DESTINATION include COMPONENT library PATTERN *.in EXCLUDE)
install(EXPORT Rooftile NAMESPACE Rooftile:: FILE RooftileConfig.cmake DESTINATION lib/cmake/Rooftile COMPONENT library)
# docs/stability.md: what was written for one release builds with every later one.
write_basic_package_version_file(RooftileConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/RooftileConfigVersion.cmake" DESTINATION lib/cmake/Rooftile COMPONENT library)
install(FILES LICENSE NOTICE DESTINATION ${manual} COMPONENT library)

if(NOT ROOFTILE_PROGRAM)
  return()
endif()

install(TARGETS rooftile DESTINATION bin COMPONENT program)
if(SKBUILD)
  set_target_properties(rooftile PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON) # For an OpenSSL that is not the system's.
else()
  # conda's compilers name their environment as the run path, whatever CMake asks for.
  install(CODE [[file(RPATH_REMOVE FILE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/rooftile")]] COMPONENT program)
endif()
if(ROOFTILE_SQLITE_LIBRARY)
  install(FILES "${carried_sqlite}" DESTINATION lib/rooftile COMPONENT program)
endif()
install(FILES LICENSE NOTICE README.md CHANGELOG.md DESTINATION ${manual} COMPONENT program)
install(DIRECTORY docs examples DESTINATION ${manual} COMPONENT program
        PATTERN node_modules EXCLUDE PATTERN build EXCLUDE PATTERN dist EXCLUDE)

# The page is built after the program, so only installing can tell whether there is one.
set(ROOFTILE_SITE "${PROJECT_SOURCE_DIR}/build/site" CACHE PATH "The folder of the built page")
install(DIRECTORY "${ROOFTILE_SITE}/" DESTINATION share/rooftile/site COMPONENT program OPTIONAL)
install(CODE "if(NOT EXISTS [[${ROOFTILE_SITE}/index.html]])
  message(WARNING [[The page is left out, as there is none in ${ROOFTILE_SITE}. scripts/build builds it.]])
endif()" COMPONENT program)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "rooftile-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build/" "/node_modules/" "/wasm/dist/")
include(CPack)
