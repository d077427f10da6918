# The translator's own tests.
include(${PROJECT_SOURCE_DIR}/tests/sim/kernels.cmake)

# gbt_translated_kernels(NAME file): a .cu file through nvcc and the translator.
function(gbt_translated_kernels name source)
  gbt_nvcc_library(${name}_nvcc ${source})
  gbt_ptx_kernels(${name} ${name}_nvcc)
endfunction()

# The simulator's checks and counts must hold for PTX as they do for gcc's code.
set(sim_checks ${PROJECT_SOURCE_DIR}/tests/sim/checks)
gbt_translated_kernels(ptx_sim_kernels ${sim_checks}/kernels.cu)
foreach(topic counts intrinsics planted_kernels)
  gbt_test(ptx_sim_${topic} SOURCES ${sim_checks}/test_${topic}.c
           LIBRARIES sim_scenario ptx_sim_kernels gbt_sim)
endforeach()

gbt_translated_kernels(ptx_instruction_kernels ${CMAKE_CURRENT_SOURCE_DIR}/instructions.cu)
gbt_test(ptx_instructions SOURCES test_instructions.c
         LIBRARIES sim_scenario ptx_instruction_kernels gbt_sim)

gbt_translated_kernels(ptx_planted_kernels ${CMAKE_CURRENT_SOURCE_DIR}/planted.cu)
gbt_sim_kernels(gcc_planted_kernels planted.cu)
gbt_test(ptx_planted SOURCES test_planted.c LIBRARIES sim_scenario ptx_planted_kernels gbt_sim)
gbt_test(ptx_planted_twin SOURCES test_planted.c LIBRARIES sim_scenario gcc_planted_kernels gbt_sim)
target_compile_definitions(ptx_planted PRIVATE ON_PTX=1)
target_compile_definitions(ptx_planted_twin PRIVATE ON_PTX=0)

add_test(NAME ptx_translator COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_translator.py
         ${GBT_TOOLKIT_BIN}/ptxas ${architecture} $<TARGET_PROPERTY:ptx_instruction_kernels_nvcc,GBT_KEPT>)
