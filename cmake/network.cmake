# The layers of web/: http (what both ends share), server and client.
find_package(Threads REQUIRED)

use_headers(libopenssl-static openssl/ssl.h)
find_compiled_library(NETWORK_SSL ssl)
find_compiled_library(NETWORK_CRYPTO crypto)

rooftile_use_library(libsqlite sqlite3.h "SQLITE_VERSION_NUMBER 30[3-9]"
                     https://www.sqlite.org/2026/sqlite-autoconf-3540100.tar.gz
                     926ef8d3eab93fbf6e06011901273eec076b25594a4e1cdadd50c987f4f6d64e)

# conda-forge has no static SQLite, so the store loads it on first use (web/server/sqlite.cpp): from lib/rooftile,
# in the build as in an installed copy, or else the system's.
set(ROOFTILE_SQLITE_LIBRARY "" CACHE FILEPATH "A libsqlite3.so to carry, which needs only the C library")
set(carried_sqlite "${PROJECT_BINARY_DIR}/lib/rooftile/libsqlite3.so.0")
if(ROOFTILE_SQLITE_LIBRARY)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib/rooftile")
  file(COPY_FILE "${ROOFTILE_SQLITE_LIBRARY}" "${carried_sqlite}" ONLY_IF_DIFFERENT)
endif()

# cpp-httplib takes long to compile. Its header marks where the definitions lie, so that they can be cut out
# and compiled once. The settings go into the header, as every file must see the same ones.
function(split_httplib folder)
  rooftile_find_library(source cpp-httplib httplib.h "CPPHTTPLIB_VERSION \"0.43"
                        https://github.com/yhirose/cpp-httplib/archive/refs/tags/v0.43.2.tar.gz
                        c2aba52598df7b2169a0510497fdd95c843421040b0997db82fefa22f9d50a5b)
  file(READ "${source}/httplib.h" whole)
  string(REPEAT "-" 76 dashes)
  string(FIND "${whole}" "\n// ${dashes}\n" first)
  string(FIND "${whole}" "\n// ${dashes}\n" last REVERSE)
  if(first EQUAL last)
    message(FATAL_ERROR "${source}/httplib.h does not mark its definitions. Use the release in environment.yml.")
  endif()
  math(EXPR length "${last} - ${first}")
  string(SUBSTRING "${whole}" 0 ${first} opening)
  string(SUBSTRING "${whole}" ${first} ${length} definitions)
  string(SUBSTRING "${whole}" ${last} -1 ending)
  string(REPLACE "inline " "" definitions "${definitions}")
  # With the default backlog of 5, a burst of clients waits a second for the kernel to try again.
  # The client must not ask for "100 Continue": it takes TLS 1.3's session tickets for the start of that answer,
  # and then never sends the body to a server that gives none.
  file(WRITE "${folder}/httplib.h.new"
       "#define CPPHTTPLIB_OPENSSL_SUPPORT\n#define CPPHTTPLIB_LISTEN_BACKLOG 4096\n"
       "#define CPPHTTPLIB_EXPECT_100_THRESHOLD 0\n${opening}${ending}")
  file(WRITE "${folder}/httplib.cpp.new" "#include <httplib.h>\nnamespace httplib {${definitions}\n}\n")
  foreach(name httplib.h httplib.cpp)
    file(COPY_FILE "${folder}/${name}.new" "${folder}/${name}" ONLY_IF_DIFFERENT)
  endforeach()
endfunction()

set(httplib_folder "${PROJECT_BINARY_DIR}/generated/httplib")
split_httplib("${httplib_folder}")
add_library(rooftile_network STATIC "${httplib_folder}/httplib.cpp")
set_target_properties(rooftile_network PROPERTIES UNITY_BUILD OFF) # Which keeps it from clang-tidy.
target_include_directories(rooftile_network SYSTEM PUBLIC "${httplib_folder}")
target_link_libraries(rooftile_network PUBLIC rooftile_libraries "${NETWORK_SSL}" "${NETWORK_CRYPTO}"
                                              "${ZLIB_ARCHIVE}" ${CMAKE_DL_LIBS} $<LINK_ONLY:Threads::Threads>)
# Its calls of OpenSSL name their file, whose folder would end up in the installed program.
target_compile_options(rooftile_network PRIVATE -w "$<$<NOT:$<CONFIG:Debug>>:-ffile-prefix-map=${httplib_folder}/=>")

rooftile_add_layer(http FOLDERS web/http USES host)
rooftile_add_layer(server FOLDERS web/server USES http)
rooftile_add_layer(client FOLDERS web/client USES http)
foreach(layer http server client)
  target_link_libraries(rooftile_${layer} PRIVATE rooftile_network)
endforeach()

# Their time goes to waiting for the network or the disk, and optimising further is slow.
foreach(layer network http server client)
  target_compile_options(rooftile_${layer} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endforeach()
