gbt_test(test_gpu_occupancy SOURCES test_occupancy.c tree_cost.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
set_tests_properties(test_gpu_occupancy PROPERTIES SKIP_RETURN_CODE 77)
gbt_test(test_gpu_spreading SOURCES test_spreading.c tree_cost.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
# The same tests run on the simulator and, under the label `gpu`, on whatever GPUs there are.
gbt_test(test_gpu_simulated SOURCES test_gpu.c has_gpu.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
target_compile_definitions(test_gpu_simulated PRIVATE CASES=40)
add_test(NAME test_gpu_simulated_eagerly COMMAND test_gpu_simulated)
set_tests_properties(test_gpu_simulated_eagerly PROPERTIES
  ENVIRONMENT "GBT_SIM_EAGER=1;GBT_SIM_SEED=7;GBT_SIM_DEVICES=3")

gbt_test(test_gpu_failures SOURCES test_failures.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
gbt_test(test_gpu_pages SOURCES test_pages.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
gbt_test(test_gpu_tuning SOURCES test_tuning.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
gbt_test(test_gpu_gain_bound SOURCES test_gain_bound.c LIBRARIES gbt_tree)
gbt_test(test_gpu_packed_sums SOURCES test_packed_sums.c LIBRARIES gbt_tree)
gbt_test(test_gpu_several SOURCES test_several_gpus.c tree_cost.c
         LIBRARIES test_cases collective_scenarios gbt_gpu_sim)

gbt_test(test_gpu_sketches SOURCES test_sketches.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
gbt_test(test_gpu_cuts_simulated SOURCES test_cuts.c has_gpu.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
gbt_test(test_gpu_cuts SOURCES test_cuts.c has_gpu.c LIBRARIES test_cases gbt_shared)
target_include_directories(test_gpu_cuts PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_tests_properties(test_gpu_cuts PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)

gbt_test(test_gpu SOURCES test_gpu.c has_gpu.c LIBRARIES test_cases gbt_shared)
target_compile_definitions(test_gpu PRIVATE CASES=80)
set_tests_properties(test_gpu PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)

add_test(NAME doctor_on_simulated_gpus COMMAND gbt-sim doctor)
set_tests_properties(doctor_on_simulated_gpus PROPERTIES
  ENVIRONMENT GBT_SIM_DEVICES=2 PASS_REGULAR_EXPRESSION "device=cuda:all: identical")

add_executable(gpu-costs print_costs.c tree_cost.c)
target_link_libraries(gpu-costs PRIVATE gbt_api gbt_gpu_sim)
gbt_test(test_gpu_budgets SOURCES test_budgets.c tree_cost.c LIBRARIES test_cases gbt_api gbt_gpu_sim)

# gbt_machine_code_test(NAME script library): the script gets the arguments of machine_code.sh.
function(gbt_machine_code_test name script library)
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} $<TARGET_FILE:${library}>
           "${GBT_NVCC_ARCHITECTURES}" "$<TARGET_PROPERTY:${library},GBT_KEPT>")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT_MODIFICATION
    "PATH=path_list_prepend:${GBT_TOOLKIT_BIN};PATH=path_list_append:${PROJECT_SOURCE_DIR}/build-cuda/bin")
endfunction()

if(GBT_HAVE_CUDA)
  gbt_machine_code_test(gpu_machine_code machine_code.sh gbt_gpu_kernels)
  gbt_nvcc_library(planted_code ${CMAKE_CURRENT_SOURCE_DIR}/planted_code.cu)
  gbt_machine_code_test(gpu_machine_code_planted planted_code.sh planted_code)
else()
  add_test(NAME gpu_machine_code COMMAND bash ${PROJECT_SOURCE_DIR}/tests/ptx/skip.sh "the build has no CUDA toolkit")
  set_tests_properties(gpu_machine_code PROPERTIES SKIP_RETURN_CODE 77)
endif()
