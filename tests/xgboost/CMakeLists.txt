add_test(NAME xgboost COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh $<TARGET_FILE:gbt>)
set_tests_properties(xgboost PROPERTIES SKIP_RETURN_CODE 77)
