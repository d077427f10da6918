# The GPU bundle's script, on the simulator's programs. Any quick Check program can stand in for
# the GPU tests, and the real ones skip, as they are shown no GPU.
add_test(NAME gpu_bundle COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run_script.sh
  $<TARGET_FILE:gbt-sim> $<TARGET_FILE:gbt-bench-sim> $<TARGET_FILE:nccl_pair_sim>
  $<TARGET_FILE:test_sim_intrinsics> $<TARGET_FILE:test_gpu_cuts>)
