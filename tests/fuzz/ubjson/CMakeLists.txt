gbt_fuzz(ubjson SOURCES ubjson.c LIBRARIES gbt_model)
