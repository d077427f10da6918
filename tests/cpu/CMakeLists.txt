gbt_test(test_bundles SOURCES test_bundles.c LIBRARIES test_cases test_paths gbt_api gbt_gpu_sim)
foreach(topic small_nodes switches)
  gbt_test(test_${topic} EACH_CPU_LEVEL SOURCES test_${topic}.c
           LIBRARIES test_cases gbt_api gbt_gpu_sim)
endforeach()
