gbt_fuzz(model SOURCES model.c LIBRARIES gbt_boost gbt_model gbt_gpu)
