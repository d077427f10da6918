gbt_test(test_code_trees SOURCES test_code_trees.c LIBRARIES gbt_cpu)
gbt_test(test_bitmask SOURCES test_bitmask.c LIBRARIES test_drawn_models gbt_gpu_sim)
gbt_test(test_bundles SOURCES test_bundles.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
gbt_test(test_small_nodes SOURCES test_small_nodes.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
