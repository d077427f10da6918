gbt_test(test_cli SOURCES cli.c)
target_compile_definitions(test_cli PRIVATE
  GBT_PROGRAM="$<TARGET_FILE:gbt>" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_dependencies(test_cli gbt)
