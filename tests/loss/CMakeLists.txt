gbt_test(test_loss_maths SOURCES test_maths.c LIBRARIES gbt_loss)
foreach(topic gradients layouts scales starts worked_metrics)
  gbt_test(test_loss_${topic} SOURCES test_${topic}.c LIBRARIES test_cases gbt_api gbt_gpu_sim)
endforeach()
