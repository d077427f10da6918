function(gbt_cli_test part)
  gbt_test(test_${part} SOURCES ${part}.c program.c)
  target_compile_definitions(test_${part} PRIVATE
    GBT_PROGRAM="$<TARGET_FILE:gbt>" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" ${ARGN})
  add_dependencies(test_${part} gbt)
endfunction()

foreach(part cli commands files page signals terminal tune)
  gbt_cli_test(${part})
endforeach()
foreach(part hints xgboost_form)
  gbt_cli_test(${part} GBT_SIMULATED="$<TARGET_FILE:gbt-sim>")
endforeach()

if(GBT_MPIRUN_openmpi)
  gbt_cli_test(launched MPIRUN="${GBT_MPIRUN_openmpi}")
elseif(GBT_MPIRUN_mpich)
  gbt_cli_test(launched MPIRUN="${GBT_MPIRUN_mpich}")
endif()
