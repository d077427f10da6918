foreach(topic exactness metrics training)
  gbt_test(test_${topic} SOURCES test_${topic}.c LIBRARIES test_cases gbt_shared)
endforeach()
