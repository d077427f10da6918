# A user's project, which takes gbt from the git repository at GBT_URL, or else from an installation.
cmake_minimum_required(VERSION 3.22)
project(host LANGUAGES C)
enable_testing()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(GBT_URL)
  # Settings that would change gbt's results or break its libraries, if it took them on.
  add_compile_options(-ffast-math)
  set(CMAKE_C_VISIBILITY_PRESET hidden)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
  set(CMAKE_UNITY_BUILD ON)

  include(FetchContent)
  FetchContent_Declare(gbt GIT_REPOSITORY ${GBT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(gbt)
else()
  find_package(gbt 0.1 REQUIRED COMPONENTS static)
endif()

add_executable(host_shared host.c)
target_link_libraries(host_shared PRIVATE gbt::gbt)
add_executable(host_static host.c)
target_link_libraries(host_static PRIVATE gbt::static)
set_target_properties(host_shared host_static PROPERTIES UNITY_BUILD OFF)
