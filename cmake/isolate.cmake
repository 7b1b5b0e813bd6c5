# Lets the library be linked into any program. These flags are for every target, as all share one precompiled header.

# A dispatcher is often a shared library, such as a Python extension. It then exports none of our names.
add_compile_options(-fPIC -fvisibility=hidden)

# The program may have a fmt of its own, with the same names.
add_compile_definitions("FMT_BEGIN_NAMESPACE=namespace fmt { inline namespace rooftile_copy {" "FMT_END_NAMESPACE=}}")
