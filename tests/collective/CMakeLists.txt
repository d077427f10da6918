gbt_test(test_collective_threads SOURCES test_threads.c LIBRARIES gbt_collective)
gbt_test(test_collective_devices SOURCES test_devices.c LIBRARIES gbt_collective gbt_gpu_sim)
gbt_test(test_collective_loader SOURCES test_loader.c LIBRARIES gbt_collective gbt_sim)

# The devices' tests again, with the stand-in linked as GBT_NCCL=static links NCCL.
file(GLOB stand_in CONFIGURE_DEPENDS ../sim/nccl/*.c)
add_library(sim_nccl_static STATIC ${stand_in})
target_link_libraries(sim_nccl_static PRIVATE sim_headers)
gbt_test(test_collective_linked_nccl LIBRARIES gbt_collective sim_nccl_static gbt_gpu_sim
         SOURCES test_devices.c ${PROJECT_SOURCE_DIR}/src/collective/nccl/linking/nccl_linked.c)
target_compile_definitions(test_collective_linked_nccl PRIVATE GBT_NCCL_MODE="static")

# For scripts/nccl-modes.sh: the stand-in, with a private simulator, in NCCL's two forms.
file(GLOB simulator CONFIGURE_DEPENDS ../sim/*.c)
list(FILTER simulator EXCLUDE REGEX "/hooks\\.c$")
add_library(lone_nccl_objects OBJECT EXCLUDE_FROM_ALL ${stand_in} ${simulator})
target_link_libraries(lone_nccl_objects PRIVATE sim_headers)
target_compile_options(lone_nccl_objects PRIVATE -O1 -ffunction-sections -fdata-sections)
add_custom_target(lone_nccl COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/pack_stand_in.sh ${CMAKE_C_COMPILER} lone_nccl
          $<TARGET_OBJECTS:lone_nccl_objects>)
add_dependencies(lone_nccl lone_nccl_objects)

add_library(collective_plots STATIC scenarios.c)
target_include_directories(collective_plots PUBLIC ${PROJECT_SOURCE_DIR}/tests
                           ${PROJECT_SOURCE_DIR}/include ${CHECK_INCLUDE_DIRS})
add_library(collective_scenarios STATIC exchanges.c joints.c)
target_link_libraries(collective_scenarios PUBLIC collective_plots gbt_api)
gbt_test(test_collective_workers SOURCES test_workers.c LIBRARIES collective_scenarios gbt_gpu_sim)

# nccl_pair is for the GPU bundle; here its twin runs on the stand-in.
add_executable(nccl_pair nccl_pair.c)
target_link_libraries(nccl_pair PRIVATE collective_plots gbt_shared)
add_executable(nccl_pair_sim nccl_pair.c)
target_link_libraries(nccl_pair_sim PRIVATE collective_plots gbt_api gbt_gpu_sim)
add_test(NAME nccl_pair_sim COMMAND ${CMAKE_COMMAND} -E env GBT_SIM_PROCESSES=1 $<TARGET_FILE:nccl_pair_sim>)

# Beside gbt-sim, and like it finding the plug-ins through links.
add_executable(mpi_worker mpi_worker.c)
target_link_libraries(mpi_worker PRIVATE collective_scenarios gbt_gpu_sim)
set_target_properties(mpi_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(mpi openmpi mpich)
  if(NOT GBT_MPIRUN_${mpi})
    add_test(NAME test_collective_${mpi} COMMAND ${CMAKE_COMMAND} -E echo "${mpi} is not installed")
    set_tests_properties(test_collective_${mpi} PROPERTIES SKIP_REGULAR_EXPRESSION "not installed")
    continue()
  endif()
  file(CREATE_LINK ../libgbt-${mpi}.so ${PROJECT_BINARY_DIR}/tests/libgbt-${mpi}.so SYMBOLIC)
  add_executable(demo_own_${mpi} ${PROJECT_SOURCE_DIR}/demo/own_mpi.c)
  target_link_libraries(demo_own_${mpi} PRIVATE gbt_shared gbt_mpi_${mpi})
  gbt_test(test_collective_${mpi} SOURCES test_mpi.c LIBRARIES gbt_base)
  add_dependencies(test_collective_${mpi} mpi_worker demo_own_${mpi} gbt-${mpi})
  target_compile_definitions(test_collective_${mpi} PRIVATE MPIRUN="${GBT_MPIRUN_${mpi}}"
    WORKER="$<TARGET_FILE:mpi_worker>" DEMO="$<TARGET_FILE:demo_own_${mpi}>"
    PLUGIN="$<TARGET_FILE:gbt-${mpi}>")
endforeach()

if(GBT_MPIRUN_mpich) # which has few communicators to use up
  add_executable(mpi_host mpi_host.c)
  target_link_libraries(mpi_host PRIVATE gbt_shared gbt_mpi_mpich)
  add_test(NAME an_error_in_mpi_is_returned
           COMMAND sh -c "${GBT_MPIRUN_mpich} -n 1 $<TARGET_FILE:mpi_host>")
  set_tests_properties(an_error_in_mpi_is_returned PROPERTIES PASS_REGULAR_EXPRESSION refused)
endif()

# The real NCCL, where it is installed with its header.
find_library(GBT_REAL_NCCL libnccl.so.2 HINTS ${GBT_CUDA_INCLUDE}/.. PATH_SUFFIXES lib64 lib)
find_file(GBT_REAL_NCCL_HEADER nccl.h HINTS ${GBT_CUDA_INCLUDE})
if(GBT_HAVE_CUDA AND GBT_REAL_NCCL AND GBT_REAL_NCCL_HEADER)
  gbt_test(test_collective_real_nccl SOURCES test_real_nccl.c
           LIBRARIES gbt_collective gbt_cuda_headers)
  target_compile_definitions(test_collective_real_nccl PRIVATE REAL_NCCL="${GBT_REAL_NCCL}")
  # NCCL keeps what it allocates for a start that failed.
  set_tests_properties(test_collective_real_nccl PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
else()
  add_test(NAME test_collective_real_nccl COMMAND ${CMAKE_COMMAND} -E echo "NCCL is not installed")
  set_tests_properties(test_collective_real_nccl PROPERTIES SKIP_REGULAR_EXPRESSION "not installed")
endif()
