# Runs the demos. Those that need a launcher of their own are beside its tests: own_mpi.c in
# collective, and slurm.sh in cli.

# gbt_demo(NAME OUTPUT pattern LIBRARIES targets... [ARGUMENTS words...])
function(gbt_demo name)
  cmake_parse_arguments(PARSE_ARGV 1 DEMO "" "OUTPUT" "LIBRARIES;ARGUMENTS")
  add_executable(demo_${name} ${PROJECT_SOURCE_DIR}/demo/${name}.c)
  target_link_libraries(demo_${name} PRIVATE ${DEMO_LIBRARIES})
  add_test(NAME demo_${name} COMMAND demo_${name} ${DEMO_ARGUMENTS})
  set_tests_properties(demo_${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${DEMO_OUTPUT}\n$")
endfunction()

gbt_demo(train_predict OUTPUT "0\\.27 0\\.27 4\\.73 4\\.73" LIBRARIES gbt::static)
gbt_demo(custom_objective OUTPUT "1\\.[0-2] 3\\.[0-3]" LIBRARIES gbt::gbt m)
gbt_demo(batches OUTPUT "1 9" LIBRARIES gbt::gbt)
gbt_demo(memory_pool OUTPUT "[1-9][0-9]+ bytes from the pool, 0 not returned"
         LIBRARIES gbt_api gbt_gpu_sim)
gbt_demo(worker_threads OUTPUT "0\\.27 4\\.73" LIBRARIES gbt_api gbt_gpu_sim ARGUMENTS cuda:2 cuda:1)

gbt_test(test_demo_scripts SOURCES test_scripts.c ../cli/program.c)
target_compile_definitions(test_demo_scripts PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  GBT_PROGRAM="$<TARGET_FILE:gbt>" GBT_SIMULATED="$<TARGET_FILE:gbt-sim>")
add_dependencies(test_demo_scripts gbt gbt-sim)
foreach(mpi openmpi mpich)
  if(GBT_MPIRUN_${mpi})
    target_compile_definitions(test_demo_scripts PRIVATE MPIRUN="${GBT_MPIRUN_${mpi}}")
    break()
  endif()
endforeach()
