foreach(topic bins surveys windows)
  gbt_test(test_${topic} SOURCES test_${topic}.c LIBRARIES gbt_data)
endforeach()
gbt_test(test_code_trees SOURCES test_code_trees.c LIBRARIES gbt_cpu)
