gbt_fuzz(checkpoint SOURCES checkpoint.c LIBRARIES gbt_api gbt_gpu)
target_include_directories(fuzz_checkpoint PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(fuzz_checkpoint PRIVATE
  ROWS_FILE="${PROJECT_SOURCE_DIR}/tests/trainer/version1/rows.csv")
