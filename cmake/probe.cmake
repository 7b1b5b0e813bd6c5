# The probe: shared host code and its back ends.
rooftile_add_layer(probe FOLDERS native-probe USES host)
target_link_libraries(rooftile_probe PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

# Highway's headers only: the program must run without its shared library.
rooftile_use_library(libhwy hwy/base.h "HWY_MINOR [4-9]" https://github.com/google/highway/archive/refs/tags/1.4.0.tar.gz
                     e72241ac9524bb653ae52ced768b508045d4438726a303f10181a38f764a453c)
# Unoptimised, these would measure the compiler.
set_source_files_properties(native-probe/cpu/vector_kernels.cpp native-probe/cpu/matrix_kernels.cpp
                            PROPERTIES COMPILE_OPTIONS -O2)
include("${CMAKE_CURRENT_LIST_DIR}/kernels.cmake")
