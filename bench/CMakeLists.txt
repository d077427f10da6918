add_subdirectory(gpu)

# The programs that bench/cpu runs.
foreach(name floor latency)
  add_executable(gbt-${name} cpu/${name}.c)
  target_include_directories(gbt-${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(gbt-${name} PRIVATE gbt_shared m ${CMAKE_DL_LIBS})
endforeach()
