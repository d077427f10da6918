gbt_test(test_gradient_units SOURCES test_gradient_units.c LIBRARIES gbt_tree)
gbt_test(test_splits SOURCES test_splits.c LIBRARIES test_cases gbt_shared)
gbt_test(test_growth SOURCES test_growth.c LIBRARIES test_cases gbt_shared)
gbt_test(test_sampling SOURCES test_sampling.c LIBRARIES gbt_tree)
