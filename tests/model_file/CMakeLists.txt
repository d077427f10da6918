gbt_test(test_model_json SOURCES json.c LIBRARIES gbt_io)
gbt_test(test_output_file SOURCES output_file.c LIBRARIES gbt_io)
