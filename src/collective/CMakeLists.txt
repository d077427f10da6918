# The parts of the collective that depend on what the machine has: NCCL's loader and MPI's plug-ins.

# The product links gbt_nccl, an object, which takes the place of the archive's loader. Tests keep
# that one in every mode, to load the stand-in.
add_library(gbt_nccl_dlopen STATIC nccl/linking/nccl_dlopen.c)
target_link_libraries(gbt_nccl_dlopen PUBLIC gbt_base ${CMAKE_DL_LIBS})
target_link_libraries(gbt_collective PUBLIC gbt_nccl_dlopen)

if(GBT_NCCL_FILE)
  add_library(gbt_nccl OBJECT nccl/linking/nccl_linked.c)
  target_compile_definitions(gbt_nccl PRIVATE GBT_NCCL_MODE="${GBT_NCCL}")
  target_link_libraries(gbt_nccl PUBLIC ${GBT_NCCL_FILE} gbt_cudart)
else()
  add_library(gbt_nccl OBJECT nccl/linking/nccl_${GBT_NCCL}.c)
endif()
target_link_libraries(gbt_nccl PUBLIC gbt_base ${CMAKE_DL_LIBS})

# gbt_mpi_plugin(NAME PACKAGE MACRO): libgbt-NAME.so, for the MPI whose mpi.h defines MACRO, found
# through an mpicc on PATH (as a cluster's modules give it) or else through pkg-config. Defines
# gbt_mpi_NAME, for compiling against that MPI.
include(CheckSymbolExists)
add_custom_target(gbt_mpi_plugins)
function(gbt_mpi_plugin name package macro)
  find_program(GBT_MPICC mpicc)
  set(flags "")
  if(GBT_MPICC)
    execute_process(COMMAND ${GBT_MPICC} -show OUTPUT_VARIABLE flags ERROR_QUIET)
    separate_arguments(flags UNIX_COMMAND "${flags}")
    set(includes ${flags})
    list(FILTER includes INCLUDE REGEX "^-I")
    list(TRANSFORM includes REPLACE "^-I" "")
    list(FILTER flags INCLUDE REGEX "^(-[lL]|-Wl,|/.*\\.so$)")
    set(CMAKE_REQUIRED_INCLUDES ${includes})
    set(CMAKE_REQUIRED_QUIET ON)
    check_symbol_exists(${macro} mpi.h GBT_MPICC_IS_${name})
  endif()
  if(NOT GBT_MPICC_IS_${name})
    pkg_check_modules(GBT_${name} QUIET ${package})
    set(includes ${GBT_${name}_INCLUDE_DIRS})
    set(flags ${GBT_${name}_LINK_LIBRARIES})
  endif()
  if(NOT flags)
    message(STATUS "Building no plug-in for ${name}: neither its mpicc nor ${package}.pc was found")
    return()
  endif()
  add_library(gbt_mpi_${name} INTERFACE)
  target_include_directories(gbt_mpi_${name} SYSTEM INTERFACE ${includes})
  target_link_libraries(gbt_mpi_${name} INTERFACE ${flags})

  add_library(gbt-${name} MODULE mpi/plugin/plugin.c)
  target_include_directories(gbt-${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(gbt-${name} PRIVATE gbt_mpi_${name})
  set_target_properties(gbt-${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                        INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(gbt_mpi_plugins gbt-${name})
endfunction()

if(GBT_MPI)
  gbt_mpi_plugin(openmpi ompi-c OPEN_MPI)
  gbt_mpi_plugin(mpich mpich MPICH_VERSION)
endif()
