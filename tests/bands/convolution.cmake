# The banded convolution that proves the band plans, for its tests and its benchmark.
target_sources(bench_bands PRIVATE bands/convolution.cpp bands/product.cpp)
target_link_libraries(bench_bands PRIVATE rooftile_probe)
target_link_libraries(test_bands PRIVATE rooftile_probe)

# Its prices come from the CPU's peak, so the benchmark's product needs the CPU's own vector instructions. The
# benchmark thus runs only where it was built.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|aarch64")
  set_source_files_properties(bands/product.cpp PROPERTIES COMPILE_OPTIONS
                              "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,bench_bands>:-march=native>")
endif()
