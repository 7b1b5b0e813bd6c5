# The same input must give the same order natively and in WASM. So no fused multiply-add, no fast-math and no
# -march. The other two flags change no value: they let the scoring loops use vector instructions.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

if(EMSCRIPTEN)
  add_compile_options(-msimd128 -fwasm-exceptions)
  add_link_options(-msimd128 -fwasm-exceptions)
endif()

if(ROOFTILE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
  # A counter on each branch is all that libFuzzer needs, so the short run of the fuzzers shares the tests' build.
  add_compile_options($<$<CXX_COMPILER_ID:Clang>:-fsanitize-coverage=inline-8bit-counters>)
endif()
