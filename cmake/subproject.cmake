# Inside another project, only the library is built. What is set here holds for our folder alone.
set(ROOFTILE_PROGRAM OFF)

# That project's flags come before ours. Its fast-math must not change the ranking, and its warnings, which may be
# errors, are not about its own code.
add_compile_options(-fno-fast-math -w)

# Groups build several times faster, but CMake's own would join files whose private names clash.
set(CMAKE_UNITY_BUILD OFF)
find_program(ROOFTILE_PYTHON python3)
if(ROOFTILE_PYTHON)
  execute_process(COMMAND "${ROOFTILE_PYTHON}" "${CMAKE_CURRENT_LIST_DIR}/unity_groups.py" RESULT_VARIABLE status
                  OUTPUT_QUIET ERROR_QUIET)
endif()
if(ROOFTILE_PYTHON AND status EQUAL 0)
  option(ROOFTILE_UNITY "Compile files in groups, which needs Python" ON)
endif()
