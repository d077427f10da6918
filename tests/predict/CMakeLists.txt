add_library(test_drawn_models STATIC drawn.c)
target_link_libraries(test_drawn_models PUBLIC test_support gbt_boost)

foreach(topic shap outputs models layouts)
  gbt_test(test_predict_${topic} SOURCES test_${topic}.c LIBRARIES test_drawn_models gbt_gpu_sim)
endforeach()
gbt_test(test_predict_paths EACH_CPU_LEVEL SOURCES test_paths.c
         LIBRARIES test_drawn_models gbt_gpu_sim)
