gbt_test(test_base SOURCES test_base.c LIBRARIES gbt_base)
gbt_test(test_base_threads SOURCES test_threads.c LIBRARIES gbt_base)
set_tests_properties(test_base_threads PROPERTIES ENVIRONMENT OMP_NUM_THREADS=37)
gbt_test(test_float_text SOURCES test_float_text.c LIBRARIES gbt_base)
