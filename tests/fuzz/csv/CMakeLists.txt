gbt_fuzz(csv SOURCES csv.c readings.c LIBRARIES reader_ways)
