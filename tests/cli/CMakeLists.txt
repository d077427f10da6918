foreach(part cli commands xgboost_form signals)
  gbt_test(test_${part} SOURCES ${part}.c program.c)
  target_compile_definitions(test_${part} PRIVATE
    GBT_PROGRAM="$<TARGET_FILE:gbt>" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
  add_dependencies(test_${part} gbt)
endforeach()

target_compile_definitions(test_xgboost_form PRIVATE GBT_SIMULATED="$<TARGET_FILE:gbt-sim>")
