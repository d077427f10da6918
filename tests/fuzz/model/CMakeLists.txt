gbt_fuzz(model SOURCES model.c LIBRARIES gbt_boost gbt_io gbt_gpu)
