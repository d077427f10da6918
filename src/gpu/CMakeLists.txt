# The CUDA backend. A program links either gbt_gpu or the simulator's gbt_gpu_sim. Both hand it
# object files, not an archive, so their place on the link line doesn't matter.
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS *.c *.h)
file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.cu)
list(FILTER host_sources EXCLUDE REGEX "/absent[.]c$")

add_library(gbt_gpu_host OBJECT EXCLUDE_FROM_ALL ${host_sources})
set_target_properties(gbt_gpu_host PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(gbt_gpu_host PUBLIC gbt_tree gbt_cuda_headers)

add_library(gbt_gpu INTERFACE)
target_sources(gbt_gpu INTERFACE $<TARGET_OBJECTS:gbt_nccl>)
target_link_libraries(gbt_gpu INTERFACE gbt_nccl)
if(GBT_HAVE_CUDA)
  gbt_nvcc_library(gbt_gpu_kernels ${kernel_sources})
  target_sources(gbt_gpu INTERFACE $<TARGET_OBJECTS:gbt_gpu_host>)
  target_link_libraries(gbt_gpu INTERFACE gbt_gpu_host gbt_gpu_kernels)
else()
  add_library(gbt_gpu_absent OBJECT absent.c kernels/kernel.h)
  set_target_properties(gbt_gpu_absent PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(gbt_gpu_absent PUBLIC gbt_tree)
  target_sources(gbt_gpu INTERFACE $<TARGET_OBJECTS:gbt_gpu_absent>)
  target_link_libraries(gbt_gpu INTERFACE gbt_gpu_absent)
endif()
