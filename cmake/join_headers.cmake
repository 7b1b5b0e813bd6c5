# A script that writes core/api/rooftile.hpp to OUTPUT, after every header that it includes. One file needs no include
# path with a `core` folder, which a user's project may well have too.
cmake_minimum_required(VERSION 3.25)

function(join path)
  if(path IN_LIST joined)
    return()
  endif()
  list(APPEND joined "${path}")
  file(READ "${ROOT}/${path}" text)
  string(REGEX MATCHALL "\n#include [<\"][^\n]*" includes "${text}")
  foreach(include IN LISTS includes)
    if(include MATCHES "\"(.+)\"")
      join("${CMAKE_MATCH_1}")
    elseif(include MATCHES "<[a-z_]+>")
      list(APPEND standard "${CMAKE_MATCH_0}")
    elseif(NOT include MATCHES "<tl/expected.hpp>")
      message(FATAL_ERROR "${path} is part of the public header, so it may not have ${include}.")
    endif()
  endforeach()
  string(REGEX REPLACE "\n+(#pragma once|#include [^\n]*)" "" text "${text}")
  string(APPEND body "\n// ---- ${path}\n${text}")
  return(PROPAGATE joined standard body)
endfunction()

join(core/api/rooftile.hpp)
list(REMOVE_DUPLICATES standard)
list(SORT standard)
list(JOIN standard "\n#include " standard)
string(REPLACE "= ROOFTILE_VERSION" "= \"${VERSION}\"" body "${body}")
file(WRITE "${OUTPUT}"
     "// Rooftile ${VERSION}, under the Apache License 2.0. Joined by the build; start with the last part.\n"
     "#pragma once\n\n#include ${standard}\n\n#include \"tl/expected.hpp\"\n${body}")
