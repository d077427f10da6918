add_library(reader_fixture STATIC fixture.c)
target_link_libraries(reader_fixture PUBLIC gbt_io test_support)

foreach(topic csv_dialects csv_columns csv_faults csv_split labels later_files libsvm files
        plain_numbers random_tables queries targets margins)
  gbt_test(test_read_${topic} SOURCES test_${topic}.c LIBRARIES reader_fixture)
endforeach()
