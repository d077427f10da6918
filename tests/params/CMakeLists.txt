gbt_test(test_params SOURCES params.c LIBRARIES gbt_params)
