gbt_test(test_code_trees SOURCES test_code_trees.c LIBRARIES gbt_cpu)
gbt_test(test_sweep SOURCES test_sweep.c LIBRARIES test_drawn_models gbt_gpu_sim)
