# nvcc's PTX on the simulator (docs/internals/simulator.md): its translation to C, and the tests that run on it.
find_package(Python3 3.10 COMPONENTS Interpreter)

if(NOT GBT_HAVE_CUDA)
  set(obstacle "the build has no CUDA toolkit")
elseif(NOT Python3_FOUND)
  set(obstacle "Python 3.10 was not found")
elseif(GBT_SANITIZE)
  set(obstacle "PTX doesn't run under the sanitizers")
endif()
if(obstacle)
  add_test(NAME ptx COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/skip.sh ${obstacle})
  set_tests_properties(ptx PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

# The H100's, if that is built. The tests' own kernels need no other.
set(architecture 90)
if(NOT architecture IN_LIST GBT_NVCC_ARCHITECTURES)
  list(GET GBT_NVCC_ARCHITECTURES -1 architecture)
endif()
set(GBT_NVCC_ARCHITECTURES ${architecture})
list(APPEND GBT_NVCC_FLAGS -I${PROJECT_SOURCE_DIR}/tests)

add_library(ptx_runtime STATIC arithmetic.c runtime.c)
target_link_libraries(ptx_runtime PUBLIC sim_headers)

# gbt_ptx_kernels(NAME NVCC_LIBRARY): a static library of the same kernels, for the simulator.
file(GLOB translator CONFIGURE_DEPENDS *.py)
function(gbt_ptx_kernels name nvcc_library)
  get_target_property(folders ${nvcc_library} GBT_KEPT)
  add_library(${name} STATIC)
  foreach(kept IN LISTS folders)
    cmake_path(GET kept FILENAME file)
    add_custom_command(
      OUTPUT ${file}.c
      COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/translate.py
              ${kept} ${architecture} ${file}.c
      DEPENDS ${kept}.o ${translator}
      COMMENT "Translating the PTX of ${file}"
      VERBATIM)
    target_sources(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${file}.c)
  endforeach()
  add_dependencies(${name} ${nvcc_library})
  target_link_libraries(${name} PRIVATE ptx_runtime)
  # -O2 may copy or merge the calls of the checks, by whose addresses requests are counted.
  target_compile_options(${name} PRIVATE -O1 -g1 -fno-strict-aliasing
                         -Wno-unused -Wno-unused-parameter -Wno-sign-compare -Wno-type-limits -Wno-float-conversion)
endfunction()

gbt_ptx_kernels(gbt_gpu_ptx_kernels gbt_gpu_kernels)

# What a program links in place of gbt_gpu_sim.
add_library(gbt_gpu_ptx INTERFACE)
target_sources(gbt_gpu_ptx INTERFACE $<TARGET_OBJECTS:gbt_gpu_host>)
target_link_libraries(gbt_gpu_ptx INTERFACE gbt_gpu_host gbt_gpu_ptx_kernels gbt_sim)

add_executable(gbt-ptx)
target_link_libraries(gbt-ptx PRIVATE gbt_cli gbt_gpu_ptx)
set_target_properties(gbt-ptx PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_subdirectory(checks)

add_test(NAME ptx_demo WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/same_bytes.sh $<TARGET_FILE:gbt-ptx> $<TARGET_FILE:gbt>)

# gbt_ptx_test(NAME file): another folder's test, on these kernels.
function(gbt_ptx_test name source)
  gbt_test(${name} SOURCES ../${source} ../gpu/has_gpu.c
           LIBRARIES test_cases test_drawn_models gbt_api gbt_gpu_ptx)
endfunction()

gbt_ptx_test(ptx_gpu gpu/test_gpu.c)
gbt_ptx_test(ptx_gpu_pages gpu/test_pages.c)
gbt_ptx_test(ptx_gpu_sketches gpu/test_sketches.c)
gbt_ptx_test(ptx_gpu_tuning gpu/test_tuning.c)
gbt_ptx_test(ptx_gpu_spreading gpu/test_spreading.c)
target_sources(ptx_gpu_spreading PRIVATE ../gpu/tree_cost.c)
gbt_ptx_test(ptx_loss_layouts loss/test_layouts.c)
gbt_ptx_test(ptx_predict_shap predict/test_shap.c)
target_compile_definitions(ptx_gpu PRIVATE CASES=16)
gbt_test(ptx_api_device_arrays SOURCES ../api/test_device_arrays.c LIBRARIES test_forms gbt_gpu_ptx)

# A whole H100 takes far longer to simulate. The odd seed makes approximate quotients too large.
gbt_ptx_test(ptx_h100 gpu/test_gpu.c)
gbt_ptx_test(ptx_h100_cuts gpu/test_cuts.c)
gbt_ptx_test(ptx_h100_predict predict/test_layouts.c)
target_compile_definitions(ptx_h100 PRIVATE CASES=2)
set_tests_properties(ptx_h100 ptx_h100_cuts ptx_h100_predict PROPERTIES
  ENVIRONMENT "GBT_SIM_PROFILE=1;GBT_SIM_MULTIPROCESSORS=132;GBT_SIM_DEVICES=2;GBT_SIM_SEED=1")
