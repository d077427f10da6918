cmake_minimum_required(VERSION 3.22)
project(gbt VERSION 0.1.0 LANGUAGES C CXX)

option(GBT_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GBT_CUDA "Build the CUDA backend if a toolkit is found" ON)
option(GBT_MPI "Build a plug-in for each of Open MPI and MPICH that is found" ON)
option(GBT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GBT_FUZZ "Link the fuzz targets with libFuzzer, which needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(PkgConfig REQUIRED)
include(cmake/compiler.cmake)
include(cmake/cuda.cmake)
include(cmake/nccl.cmake)
include(GNUInstallDirs)
add_subdirectory(src)
add_subdirectory(cli)

install(TARGETS gbt gbt_shared gbt_static)
install(DIRECTORY include/gbt TYPE INCLUDE)

if(GBT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
