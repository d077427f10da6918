foreach(part ensembles host_loop validation serving)
  gbt_test(test_trainer_${part} SOURCES test_${part}.c bench.c
    LIBRARIES test_cases gbt_api gbt_gpu_sim)
endforeach()

foreach(part members resuming fingerprints folder)
  gbt_test(test_trainer_${part} SOURCES test_${part}.c bench.c job.c
    LIBRARIES test_cases gbt_api gbt_gpu_sim)
endforeach()
