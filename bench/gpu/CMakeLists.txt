# The GPU benchmark. It links the library's insides, to reach the tuning table and the launches.
pkg_check_modules(JSON_C REQUIRED IMPORTED_TARGET json-c)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(gbt_bench_objects OBJECT ${sources})
target_link_libraries(gbt_bench_objects PUBLIC gbt_api gbt_cuda_headers ${CMAKE_DL_LIBS})
target_link_options(gbt_bench_objects INTERFACE LINKER:--wrap=cudaLaunchKernel)

if(GBT_HAVE_CUDA)
  add_executable(gbt-bench)
  target_link_libraries(gbt-bench PRIVATE gbt_bench_objects gbt_gpu)

  # For the bundle, whose programs share one copy of the kernels.
  add_executable(gbt-on-libgbt $<TARGET_OBJECTS:gbt_cli>)
  target_link_libraries(gbt-on-libgbt PRIVATE gbt_shared PkgConfig::JSON_C m)
endif()

# On the simulator its times mean nothing, but every part must run to its end.
add_executable(gbt-bench-sim)
target_link_libraries(gbt-bench-sim PRIVATE gbt_bench_objects gbt_gpu_sim)

function(gbt_bench_test part shape expected)
  add_test(NAME bench_${part} COMMAND gbt-bench-sim ${part} shape=${shape} scale=1e-6 ${ARGN})
  set_tests_properties(bench_${part} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}"
    FAIL_REGULAR_EXPRESSION "gbt-bench: |simulator: |nan|inf" ENVIRONMENT GBT_SIM_PROFILE=1)
endfunction()
gbt_bench_test(same one-hot,ranking,sparse,categories,validated
  "one-hot .*ranking .*sparse .*categories .*validated [^\n]*cuda:all: the CPU's model"
  max_depth=2 num_round=1 max_bin=16)
gbt_bench_test(gpus validated "validated +2 +1 .*validated +2 +2 .*validated +2 +4 " max_depth=2 num_round=2)
gbt_bench_test(threads ranking "ranking +2 +1 .*ranking +2 +2 .*ranking +2 +3 " max_depth=2 num_round=2 nthread=3)
gbt_bench_test(times tall "tall +100 x 28 +10 +2 .*device memory.*255 leaves" num_round=2)
gbt_bench_test(kernels regression "3352 GB/s.*route_kernel [ .0-9]+%.*by the clock [ .0-9]+%" max_depth=2 num_round=2)
gbt_bench_test(sweep tall "the best of each.*route_threads=" max_depth=1 num_round=1)
