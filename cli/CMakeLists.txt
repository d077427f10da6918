# The command line, on the public API alone.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.h)
add_library(gbt_cli OBJECT ${sources})
target_include_directories(gbt_cli PRIVATE . ${PROJECT_SOURCE_DIR}/include)
# As an interface, gbt_api is linked into the programs without lending its headers to this code.
target_link_libraries(gbt_cli INTERFACE gbt_api)

add_executable(gbt)
target_link_libraries(gbt PRIVATE gbt_cli gbt_gpu)
add_dependencies(gbt gbt_mpi_plugins)
set_target_properties(gbt PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
