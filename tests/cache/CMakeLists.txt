gbt_test(test_cache SOURCES test_cache.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
target_compile_definitions(test_cache PRIVATE STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored/")
