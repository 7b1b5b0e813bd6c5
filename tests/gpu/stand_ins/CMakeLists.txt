# The stand-in CUDA and HIP libraries, each in FOLDER/lib, as a vendor's installation has it.
add_library(stand_in_machine OBJECT emulate.cpp gpus.cpp image.cpp machine.cpp)
add_library(stand_in_cuda OBJECT cuda.cpp)
add_library(stand_in_hip OBJECT hip.cpp)
foreach(part stand_in_machine stand_in_cuda stand_in_hip)
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${part} PRIVATE -fvisibility=default -O0)
  target_include_directories(${part} PRIVATE "${PROJECT_SOURCE_DIR}")
  # As with a real driver, the probe's declarations match these in how they are called, and not in their C++ types.
  target_compile_options(${part} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function,vptr>)
endforeach()
# It does a GPU's work.
set_source_files_properties(emulate.cpp PROPERTIES COMPILE_OPTIONS -O1)

# add_stand_in(FOLDER VENDOR FILE [SYMBOL...]) leaves out the symbols, as an older release would.
function(add_stand_in folder vendor file)
  set(hidden "")
  foreach(symbol IN LISTS ARGN)
    string(APPEND hidden "${symbol}; ")
  endforeach()
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${folder}.map")
  file(CONFIGURE OUTPUT "${script}" CONTENT "{ global: cu*; hip*; local: ${hidden}*; };\n")

  add_library(stand_in_${folder}_library MODULE)
  target_link_libraries(stand_in_${folder}_library PRIVATE stand_in_machine stand_in_${vendor})
  # The system's C++ library may be older than the compiler's.
  target_link_options(stand_in_${folder}_library PRIVATE -static-libstdc++ "LINKER:--version-script=${script}")
  set_target_properties(stand_in_${folder}_library PROPERTIES
                        PREFIX "" OUTPUT_NAME "${file}" SUFFIX "" LINK_DEPENDS "${script}"
                        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${folder}/lib")
  add_dependencies(test_gpu stand_in_${folder}_library)
endfunction()

add_stand_in(cuda cuda libcuda.so.1)
add_stand_in(cuda_old cuda libcuda.so.1 cuDeviceGetUuid_v2 cuOccupancyMaxActiveBlocksPerMultiprocessor)
add_stand_in(cuda_ancient cuda libcuda.so.1 cuDeviceGetUuid_v2 cuDevicePrimaryCtxRelease_v2)
add_stand_in(hip hip libamdhip64.so.7)
add_stand_in(hip_old hip libamdhip64.so.5 hipGetDevicePropertiesR0600 hipDeviceGetUuid
             hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)
add_stand_in(hip_ancient hip libamdhip64.so hipGetDevicePropertiesR0600 hipRuntimeGetVersion)

# test_gpu loads them itself, and has the real program load them.
add_dependencies(test_gpu rooftile)
target_sources(test_gpu PRIVATE "${PROJECT_SOURCE_DIR}/tests/cli/program.cpp")
target_link_libraries(test_gpu PRIVATE rooftile_probe)
target_compile_definitions(test_gpu PRIVATE "ROOFTILE_PROGRAM=\"$<TARGET_FILE:rooftile>\""
                                            "ROOFTILE_STAND_INS=\"${CMAKE_CURRENT_BINARY_DIR}\"")
