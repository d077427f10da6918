gbt_fuzz(libsvm SOURCES libsvm.c ../csv/readings.c LIBRARIES reader_ways)
