if(GBT_SANITIZE)
  set(flags -fsanitize=address,undefined)
endif()
add_test(NAME docs_commands COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/commands.sh
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} "${CMAKE_C_COMPILER} ${flags}")
add_test(NAME docs_links COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/links.sh ${PROJECT_SOURCE_DIR})
