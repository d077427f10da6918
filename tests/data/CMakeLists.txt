gbt_test(test_bins SOURCES test_bins.c LIBRARIES gbt_data)
