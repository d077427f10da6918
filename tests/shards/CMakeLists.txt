gbt_test(test_shards_on_gpus SOURCES test_shards.c
         LIBRARIES test_cases collective_scenarios gbt_api gbt_gpu_sim)
