gbt_test(test_base SOURCES test_base.c LIBRARIES gbt_base)
gbt_test(test_base_threads SOURCES test_threads.c LIBRARIES gbt_base)
set_tests_properties(test_base_threads PROPERTIES ENVIRONMENT OMP_NUM_THREADS=37)
find_package(OpenMP REQUIRED COMPONENTS C) # for the hosts that the tests play
gbt_test(test_base_hosts SOURCES test_hosts.c LIBRARIES gbt_base OpenMP::OpenMP_C)
foreach(setting OMP_PROC_BIND=true OMP_PLACES=threads)
  string(REGEX REPLACE "=.*" "" variable ${setting})
  add_test(NAME test_base_hosts_${variable} COMMAND test_base_hosts)
  set_tests_properties(test_base_hosts_${variable} PROPERTIES ENVIRONMENT ${setting})
endforeach()
gbt_test(test_float_text SOURCES test_float_text.c LIBRARIES test_paths)
gbt_test(test_fast_paths EACH_CPU_LEVEL SOURCES test_fast_paths.c)
add_test(NAME a_lacking_instruction_set_is_skipped COMMAND sh -c
  "GBT_TEST_CPU_LIMIT=baseline GBT_TEST_CPU_LEVEL=avx2 \"$0\"; test $? = 77"
  $<TARGET_FILE:test_fast_paths>)
