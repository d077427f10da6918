# The tests mirror the source tree: each folder's CMakeLists.txt adds its own.
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

add_library(test_support STATIC support/main.c support/scratch.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC PkgConfig::CHECK)

add_library(test_cases STATIC support/any_case.c support/cases.c support/fit.c)
target_include_directories(test_cases PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(test_cases PUBLIC test_support m)

# gbt_test(NAME SOURCES files... LIBRARIES targets...): one Check program, and its ctest entry.
function(gbt_test name)
  cmake_parse_arguments(PARSE_ARGV 1 TEST "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE test_support ${TEST_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file ${folders})
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
