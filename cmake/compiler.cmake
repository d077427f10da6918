# Language levels, warnings, and the flags that the exactness contract rests on. All of it holds
# in this project's folders only.
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD OFF) # files have static names in common, and flags of their own
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF) # libgbt.a's symbols are hidden in machine code
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# Undoes those of a host's or a packager's flags that would change results or break the libraries.
if(CMAKE_C_FLAGS OR CMAKE_CXX_FLAGS OR NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options("SHELL:-ffp-contract=off -fno-fast-math" -fno-lto -fvisibility=default -Wno-error)
endif()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wvla;-Wformat=2;$<$<BOOL:${GBT_WERROR}>:-Werror>>"
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes;-Wfloat-conversion>"
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions>"
  # No fused multiply-add that the source didn't ask for. The other two change no value; they let
  # loops with square roots and comparisons vectorise.
  "$<$<COMPILE_LANGUAGE:C,CXX>:-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:C,CXX>:-fno-semantic-interposition>")

if(GBT_SANITIZE)
  set(GBT_SANITIZER_FLAGS -fsanitize=address,undefined,float-cast-overflow
      -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${GBT_SANITIZER_FLAGS}>")
  add_link_options(${GBT_SANITIZER_FLAGS})
endif()

if(GBT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link -Wno-missing-field-initializers)
endif()
