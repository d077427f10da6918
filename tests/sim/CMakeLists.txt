# The GPU simulator (docs/internals/simulator.md), the CUDA backend on top of it, and its own tests.
find_library(GBT_BOOST_CONTEXT NAMES libboost_context.a boost_context REQUIRED)

if(NOT GBT_HAVE_CUDA)
  target_include_directories(gbt_cuda_headers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)
endif()

add_library(sim_headers INTERFACE)
target_include_directories(sim_headers INTERFACE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src
                           ${PROJECT_SOURCE_DIR}/include ${CHECK_INCLUDE_DIRS})
target_link_libraries(sim_headers INTERFACE gbt_cuda_headers)

# The stand-in takes the simulator's functions from the program that loads it.
file(GLOB nccl_sources CONFIGURE_DEPENDS nccl/*.c)
add_library(sim_nccl SHARED ${nccl_sources})
target_link_libraries(sim_nccl PRIVATE sim_headers)
set_target_properties(sim_nccl PROPERTIES OUTPUT_NAME nccl SOVERSION 2
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/nccl)

add_library(sim_objects OBJECT
  allocate.c atomics.c block.c copy.c core.c counts.c devices.c event.c fiber.c grid.c launch.c memory.c
  race.c requests.c settings.c spans.c stream.c warp.c)
target_link_libraries(sim_objects PRIVATE sim_headers)
target_compile_options(sim_objects PRIVATE -O2 -fPIE)

if(NOT GBT_SANITIZE)
  target_sources(sim_objects PRIVATE hooks.c)
endif()

# What a program links in place of cudart. DT_RPATH, unlike the newer DT_RUNPATH, is searched before
# LD_LIBRARY_PATH.
add_library(gbt_sim INTERFACE)
target_sources(gbt_sim INTERFACE $<TARGET_OBJECTS:sim_objects>)
target_link_libraries(gbt_sim INTERFACE sim_headers ${GBT_BOOST_CONTEXT} pthread m)
target_link_options(gbt_sim INTERFACE -rdynamic
                    LINKER:--disable-new-dtags,-rpath,${CMAKE_CURRENT_BINARY_DIR}/nccl)
add_dependencies(gbt_sim sim_nccl)

include(kernels.cmake)
file(GLOB kernel_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/gpu/kernels/*.cu)
gbt_sim_kernels(gbt_gpu_sim_kernels ${kernel_sources})

add_library(gbt_gpu_sim INTERFACE)
target_sources(gbt_gpu_sim INTERFACE $<TARGET_OBJECTS:gbt_gpu_host>)
target_link_libraries(gbt_gpu_sim INTERFACE gbt_gpu_host gbt_gpu_sim_kernels gbt_sim)

if(TARGET gbt_cli)
  add_executable(gbt-sim)
  target_link_libraries(gbt-sim PRIVATE gbt_cli gbt_gpu_sim)
  set_target_properties(gbt-sim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()

gbt_sim_kernels(sim_check_kernels checks/kernels.cu)
add_library(sim_scenario STATIC checks/scenario.c)
target_link_libraries(sim_scenario PUBLIC sim_headers test_support)
foreach(topic counts intrinsics runtime planted_kernels planted_host planted_nccl)
  gbt_test(test_sim_${topic} SOURCES checks/test_${topic}.c
           LIBRARIES sim_scenario sim_check_kernels gbt_sim)
endforeach()
target_link_libraries(test_sim_planted_nccl PRIVATE gbt_collective)
