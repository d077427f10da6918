foreach(part automatic ensembles host_loop validation serving)
  gbt_test(test_trainer_${part} SOURCES test_${part}.c bench.c
    LIBRARIES test_cases gbt_api gbt_gpu_sim)
endforeach()

foreach(part workers parts resuming fingerprints folder recovery)
  gbt_test(test_trainer_${part} SOURCES test_${part}.c bench.c job.c
    LIBRARIES test_cases gbt_api gbt_gpu_sim)
endforeach()

gbt_test(test_trainer_dropout SOURCES test_dropout.c LIBRARIES test_cases test_paths gbt_api gbt_gpu)

gbt_test(test_trainer_format SOURCES test_format.c bench.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
target_compile_definitions(test_trainer_format PRIVATE
  VERSION1_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/version1")

gbt_test(test_trainer_weights SOURCES test_weights.c bench.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
target_compile_definitions(test_trainer_weights PRIVATE STORED="${CMAKE_CURRENT_SOURCE_DIR}/weighted1/")

# Threads take the turns of an MPI that is absent.
gbt_test(test_trainer_killed SOURCES test_killed.c ../cli/program.c)
target_compile_definitions(test_trainer_killed PRIVATE GBT_PROGRAM="$<TARGET_FILE:gbt>"
  OPENMPI="${GBT_MPIRUN_openmpi}" MPICH="${GBT_MPIRUN_mpich}")
add_dependencies(test_trainer_killed gbt)
