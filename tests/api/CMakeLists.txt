gbt_test(test_api SOURCES api.c LIBRARIES gbt_shared m)
target_compile_definitions(test_api PRIVATE LOCALE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
# A locale with a decimal comma, built here since machines rarely have one installed.
add_custom_command(OUTPUT comma/LC_NUMERIC COMMAND localedef -i de_DE -f ISO-8859-1 ./comma)
target_sources(test_api PRIVATE comma/LC_NUMERIC)

add_executable(demo_train_predict ${PROJECT_SOURCE_DIR}/demo/train_predict.c)
target_link_libraries(demo_train_predict PRIVATE gbt_static)
add_test(NAME demo_train_predict COMMAND demo_train_predict)
set_tests_properties(demo_train_predict PROPERTIES
  PASS_REGULAR_EXPRESSION "^0\\.27 0\\.27 4\\.73 4\\.73\n$")

add_executable(demo_custom_objective ${PROJECT_SOURCE_DIR}/demo/custom_objective.c)
target_link_libraries(demo_custom_objective PRIVATE gbt_shared m)
add_test(NAME demo_custom_objective COMMAND demo_custom_objective)
set_tests_properties(demo_custom_objective PROPERTIES PASS_REGULAR_EXPRESSION "^1\\.[0-2] 3\\.[0-3]\n$")

add_executable(demo_batches ${PROJECT_SOURCE_DIR}/demo/batches.c)
target_link_libraries(demo_batches PRIVATE gbt_shared)
add_test(NAME demo_batches COMMAND demo_batches)
set_tests_properties(demo_batches PROPERTIES PASS_REGULAR_EXPRESSION "^1 9\n$")

add_executable(demo_memory_pool ${PROJECT_SOURCE_DIR}/demo/memory_pool.c)
target_link_libraries(demo_memory_pool PRIVATE gbt_api gbt_gpu_sim)
add_test(NAME demo_memory_pool COMMAND demo_memory_pool)
set_tests_properties(demo_memory_pool PROPERTIES
  PASS_REGULAR_EXPRESSION "^[1-9][0-9]+ bytes from the pool, 0 not returned\n$")

add_test(NAME exported_symbols COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/exported_symbols.sh
  $<TARGET_FILE:gbt_shared> $<TARGET_FILE:gbt_static> ${PROJECT_SOURCE_DIR}/include/gbt)

add_library(test_forms STATIC allocator.c arrow_tables.c forms.c)
target_link_libraries(test_forms PUBLIC test_cases gbt_api gbt_cuda_headers)
foreach(topic matrices device_arrays arrow guest out_of_memory)
  gbt_test(test_api_${topic} SOURCES test_${topic}.c LIBRARIES test_forms gbt_gpu_sim)
endforeach()
