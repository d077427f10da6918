gbt_test(test_base SOURCES test_base.c LIBRARIES gbt_base)
