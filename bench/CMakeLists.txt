add_executable(gbt-bench generated.c)
target_link_libraries(gbt-bench PRIVATE gbt_shared m)
add_test(NAME bench_runs COMMAND gbt-bench scale=0.001 num_round=1)
set_tests_properties(bench_runs PROPERTIES PASS_REGULAR_EXPRESSION "one-hot +465 x 54 +10 ")
