# What surrounds the code: its layers, its man page and its completion.
add_test(NAME layers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_SOURCE_DIR})
foreach(part man_page completion)
  add_test(NAME ${part} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${part}.sh $<TARGET_FILE:gbt>)
endforeach()
