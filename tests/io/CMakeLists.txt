add_library(reader_ways STATIC ways.c)
target_link_libraries(reader_ways PUBLIC gbt_io)
target_include_directories(reader_ways PUBLIC .)
add_library(reader_fixture STATIC fixture.c packing.c)
target_link_libraries(reader_fixture PUBLIC reader_ways test_paths)

foreach(topic csv_dialects csv_columns csv_faults csv_numbers labels later_files libsvm files
        categories texts plain_numbers random_tables queries targets margins packed shards limits parts allocations)
  gbt_test(test_read_${topic} SOURCES test_${topic}.c LIBRARIES reader_fixture)
endforeach()

foreach(topic csv_split text_loops)
  gbt_test(test_read_${topic} EACH_CPU_LEVEL SOURCES test_${topic}.c LIBRARIES reader_fixture)
endforeach()
