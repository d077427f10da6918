foreach(topic bins sketches windows)
  gbt_test(test_${topic} SOURCES test_${topic}.c LIBRARIES gbt_data)
endforeach()
gbt_test(test_code_trees EACH_CPU_LEVEL SOURCES test_code_trees.c LIBRARIES gbt_data)
