# Leaves rooftile.js, rooftile.wasm, ranking.js and ranking.wasm in this folder of the build, for build-package.
add_link_options(
  -sMODULARIZE -sEXPORT_ES6 -sWASM_BIGINT -sFILESYSTEM=0
  # The caller compiles the module, so one small loader serves workers and Node alike.
  -sENVIRONMENT=web -sINCOMING_MODULE_JS_API=instantiateWasm
  # No eval, so the page works under a strict content security policy.
  -sDYNAMIC_EXECUTION=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB -sSTACK_SIZE=1MB)

# Emscripten would first compile a C and a C++ library for these flags, which takes longer than our own code. Its
# package holds these variants ready. That C++ library lets our exceptions pass, but aborts where it would throw one
# itself, so out_of_memory.hpp throws bad_alloc for it.
add_link_options(-nodefaultlibs)
link_libraries(-lc++-noexcept -lc++abi -lunwind -lbulkmemory -lstubs-debug -lnoexit -lc-debug -ldlmalloc
               -l:libcompiler_rt.a)
# From -O2 the link runs all of wasm-opt, which is slow. Its inlining alone gives the speed, as Emscripten's C++ library
# is compiled without any, and the linker gives most of the size.
if(NOT CMAKE_BUILD_TYPE MATCHES "Deb")
  add_link_options(-O1 -sBINARYEN_EXTRA_PASSES=--inlining,--remove-unused-module-elements,--coalesce-locals,--vacuum
                   LINKER:--strip-all,--compress-relocations,--keep-section=target_features)
endif()

add_executable(rooftile_wasm binding.cpp)
set_target_properties(rooftile_wasm PROPERTIES OUTPUT_NAME rooftile)
add_executable(ranking ranking_binding.cpp)
# Only what its commands read. An estimator checks a profile's calibrations against each operation's model.
rooftile_embed_data(ranking "^(devices/|model/cautions|model/(gemm|moe)/|model/[a-z_]+/constants|templates/triton)")
foreach(module rooftile_wasm ranking)
  target_link_libraries(${module} PRIVATE rooftile_commands embind)
endforeach()

# The page has to download it, so only the loops that a user waits for are built for speed.
if(CMAKE_BUILD_TYPE STREQUAL "MinSizeRel")
  set(hot model/scorer ops/gemm/cost/batch ops/gemm/cost/top_k ops/gemm/cost/kernels io/json_stream io/decoding)
  list(TRANSFORM hot REPLACE ".+" "${PROJECT_SOURCE_DIR}/core/\\0.cpp")
  set_source_files_properties(${hot} DIRECTORY .. PROPERTIES COMPILE_OPTIONS -O3)
endif()
