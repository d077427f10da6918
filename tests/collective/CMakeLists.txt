gbt_test(test_collective_threads SOURCES test_threads.c LIBRARIES gbt_collective)
gbt_test(test_collective_devices SOURCES test_devices.c LIBRARIES gbt_collective gbt_sim)
gbt_test(test_collective_loader SOURCES test_loader.c LIBRARIES gbt_collective gbt_sim)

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
