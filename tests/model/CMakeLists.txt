gbt_test(test_model_json SOURCES json.c LIBRARIES gbt_model)
gbt_test(test_model_releases SOURCES releases.c LIBRARIES test_cases gbt_shared)
gbt_test(test_output_file SOURCES output_file.c LIBRARIES gbt_model)
gbt_test(test_model_dump SOURCES dump.c LIBRARIES gbt_model)
gbt_test(test_model_encodings SOURCES encodings.c LIBRARIES gbt_model)

gbt_test(test_model_export SOURCES export.c LIBRARIES test_drawn_models gbt_model gbt_gpu)
target_compile_definitions(test_model_export PRIVATE COMPILER="${CMAKE_C_COMPILER}")

gbt_test(test_model_stored SOURCES stored.c LIBRARIES test_cases gbt_shared)
gbt_test(test_model_public SOURCES public.c LIBRARIES test_cases gbt_shared pthread)
foreach(test encodings public stored)
  target_compile_definitions(test_model_${test} PRIVATE STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored/")
endforeach()
