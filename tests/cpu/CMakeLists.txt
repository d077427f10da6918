gbt_test(test_code_trees SOURCES test_code_trees.c LIBRARIES gbt_cpu)
gbt_test(test_sweep SOURCES test_sweep.c ../predict/drawn.c LIBRARIES gbt_boost gbt_gpu_sim)
