add_executable(gbt-bench generated.c)
target_link_libraries(gbt-bench PRIVATE gbt_shared m)
add_test(NAME bench_runs COMMAND gbt-bench scale=0.001 num_round=1)
set_tests_properties(bench_runs PROPERTIES PASS_REGULAR_EXPRESSION "one-hot +465 x 54 +10 ")

# The programs that bench/cpu runs.
foreach(name floor latency)
  add_executable(gbt-${name} cpu/${name}.c)
  target_include_directories(gbt-${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(gbt-${name} PRIVATE gbt_shared m ${CMAKE_DL_LIBS})
endforeach()
