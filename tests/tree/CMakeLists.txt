gbt_test(test_gradient_units SOURCES test_gradient_units.c LIBRARIES gbt_tree)
gbt_test(test_splits SOURCES test_splits.c LIBRARIES test_cases gbt_shared)
