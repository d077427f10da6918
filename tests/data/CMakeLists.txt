foreach(topic bins sketches windows)
  gbt_test(test_${topic} SOURCES test_${topic}.c LIBRARIES gbt_data)
endforeach()
