# Embeds the GPU kernels that `scripts/build` left in build/kernels, for native-probe/gpu/images.hpp.
# Without them the program still builds, and its GPU back ends say how to add them.
set(ROOFTILE_KERNELS "${PROJECT_SOURCE_DIR}/build/kernels" CACHE PATH "The folder of built GPU kernels")

# Kernels of other sources would disagree with the host's code about their arguments, so they are left out.
function(find_kernel_images result)
  set(${result} "" PARENT_SCOPE)
  file(GLOB manifest CONFIGURE_DEPENDS "${ROOFTILE_KERNELS}/sources.sha256")
  if(NOT manifest)
    return()
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${manifest}")
  file(STRINGS "${manifest}" lines)
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^[0-9a-f]+  " "" source "${line}")
    set(hash "")
    if(EXISTS "${PROJECT_SOURCE_DIR}/${source}")
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${source}")
      file(SHA256 "${PROJECT_SOURCE_DIR}/${source}" hash)
    endif()
    if(NOT line STREQUAL "${hash}  ${source}")
      message(WARNING "The GPU kernels are left out, as ${source} has changed. scripts/build rebuilds them.")
      return()
    endif()
  endforeach()
  file(GLOB images "${ROOFTILE_KERNELS}/*.cubin" "${ROOFTILE_KERNELS}/*.ptx" "${ROOFTILE_KERNELS}/*.hsaco")
  set(${result} "${images}" PARENT_SCOPE)
endfunction()

# The assembler copies each file, which costs no compile time on any ELF target. A NUL follows, for PTX.
function(embed_kernels target)
  find_kernel_images(images)
  set(blobs "")
  set(entries "")
  foreach(image IN LISTS images)
    cmake_path(GET image STEM name)
    file(SIZE "${image}" size)
    file(SHA256 "${image}" hash)
    # With the hash in its symbol, a changed image changes the source, for Ninja and ccache alike.
    set(symbol "rooftile_${name}_${hash}")
    string(APPEND blobs "asm(R\"(.pushsection .rodata\n.balign 64\n.globl ${symbol}\n.hidden ${symbol}\n${symbol}:\n"
           ".incbin \"${image}\"\n.byte 0\n.popsection)\");\nextern \"C\" const char ${symbol}[];\n")
    string(APPEND entries "      {Target::${name}, {${symbol}, ${size}}},\n")
  endforeach()
  set(output "${PROJECT_BINARY_DIR}/generated/kernel_images.cpp")
  file(CONFIGURE OUTPUT "${output}" @ONLY CONTENT [[
#include "native-probe/gpu/images.hpp"
@blobs@
std::vector<rooftile::probe::gpu::Image> rooftile::probe::gpu::embedded_images() {
  return {
@entries@  };
}
]])
  target_sources(${target} PRIVATE "${output}")
  set_source_files_properties("${output}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

embed_kernels(rooftile_probe)
