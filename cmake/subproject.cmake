# Inside another project, only the library is built. What is set here holds for our folder alone.
set(ROOFTILE_PROGRAM OFF)

# That project's flags come before ours. Its fast-math must not change the ranking, and its warnings, which may be
# errors, are not about its own code.
add_compile_options(-fno-fast-math -w)
