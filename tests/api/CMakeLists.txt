gbt_test(test_api_progress SOURCES test_progress.c LIBRARIES gbt_api gbt_gpu)
gbt_test(test_api SOURCES api.c LIBRARIES gbt_shared m)
target_compile_definitions(test_api PRIVATE LOCALE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
# A locale with a decimal comma, built here since machines rarely have one installed.
add_custom_command(OUTPUT comma/LC_NUMERIC COMMAND localedef -i de_DE -f ISO-8859-1 ./comma)
target_sources(test_api PRIVATE comma/LC_NUMERIC)

foreach(topic params report tuning)
  gbt_test(test_api_${topic} SOURCES test_${topic}.c LIBRARIES test_cases gbt_api gbt_gpu)
endforeach()
target_compile_definitions(test_api_report PRIVATE LOCALE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(test_api_report test_api) # for its locale

add_test(NAME exported_symbols COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/exported_symbols.sh
  $<TARGET_FILE:gbt_shared> $<TARGET_FILE:gbt_static> ${PROJECT_SOURCE_DIR}/include/gbt)

add_library(test_forms STATIC allocator.c arrow_tables.c forms.c)
target_link_libraries(test_forms PUBLIC test_cases test_paths gbt_api gbt_cuda_headers)
foreach(topic matrices device_arrays arrow guest out_of_memory precision)
  gbt_test(test_api_${topic} SOURCES test_${topic}.c LIBRARIES test_forms gbt_gpu_sim)
endforeach()
gbt_test(test_api_datasets SOURCES test_datasets.c LIBRARIES test_forms gbt_gpu_sim)
target_compile_definitions(test_api_precision PRIVATE STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored/")
