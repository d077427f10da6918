# The tests mirror the source tree: each folder's CMakeLists.txt adds its own.
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

add_library(test_support STATIC support/main.c support/scratch.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC PkgConfig::CHECK)

add_library(test_cases STATIC support/any_case.c support/cases.c support/fit.c)
target_include_directories(test_cases PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(test_cases PUBLIC test_support m)

add_library(test_paths STATIC support/paths.c)
target_link_libraries(test_paths PUBLIC test_support gbt_base)

# gbt_test(NAME [EACH_CPU_LEVEL | EACH_VECTOR_LEVEL] SOURCES files... LIBRARIES targets...): one
# Check program, and its ctest entry. An option gives it the entries NAME_baseline (the first
# option only), NAME_avx2 and NAME_avx512 instead: see support/paths.h.
function(gbt_test name)
  cmake_parse_arguments(PARSE_ARGV 1 TEST "EACH_CPU_LEVEL;EACH_VECTOR_LEVEL" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE test_support ${TEST_LIBRARIES})
  if(NOT TEST_EACH_CPU_LEVEL AND NOT TEST_EACH_VECTOR_LEVEL)
    add_test(NAME ${name} COMMAND ${name})
    return()
  endif()
  target_link_libraries(${name} PRIVATE test_paths)
  set(levels avx2 avx512)
  if(TEST_EACH_CPU_LEVEL)
    list(PREPEND levels baseline)
  endif()
  foreach(level ${levels})
    add_test(NAME ${name}_${level} COMMAND ${name})
    set_tests_properties(${name}_${level} PROPERTIES
      ENVIRONMENT GBT_TEST_CPU_LEVEL=${level} SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

# For each MPI that has a plug-in (the target gbt-NAME) and a launcher, GBT_MPIRUN_NAME is a shell
# command, to be followed by -n N, that starts processes on this machine's loopback alone.
function(gbt_find_launcher name banner before options)
  find_program(GBT_LAUNCHER_${name} NAMES mpirun.${name} mpirun)
  if(TARGET gbt-${name} AND GBT_LAUNCHER_${name})
    execute_process(COMMAND ${GBT_LAUNCHER_${name}} --version OUTPUT_VARIABLE version ERROR_QUIET)
    if(version MATCHES "${banner}")
      # MPI keeps what it allocates.
      set(GBT_MPIRUN_${name} "env ASAN_OPTIONS=detect_leaks=0 ${before} ${GBT_LAUNCHER_${name}} ${options}"
          PARENT_SCOPE)
    endif()
  endif()
endfunction()
gbt_find_launcher(openmpi "Open ?(MPI|RTE)" "OMPI_MCA_odls_base_sigkill_timeout=0"
  "--allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader \
--mca oob_tcp_if_include lo --mca plm isolated")
gbt_find_launcher(mpich "HYDRA" "UCX_TLS=self,sm" "-launcher fork -hosts 127.0.0.1 -iface lo")

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file ${folders})
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
