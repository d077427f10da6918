# gbt_sim_kernels(NAME files...): a static library of .cu files, compiled as C for the simulator.
function(gbt_sim_kernels name)
  set(device ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/device.h)
  add_library(${name} STATIC ${ARGN} ${device})
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE C)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(${name} PRIVATE sim_headers)
  target_compile_options(${name} PRIVATE -O2 -g -U_FORTIFY_SOURCE -Wno-unknown-pragmas
                         "SHELL:-include ${device}")
  # gcc can't combine the thread and address sanitizers, so each kind of build checks its own share.
  if(NOT GBT_SANITIZE)
    target_compile_options(${name} PRIVATE -fsanitize=thread,alignment -fno-sanitize-recover=alignment
        --param=tsan-instrument-func-entry-exit=0
        -Wno-unused-command-line-argument) # clang-tidy doesn't know that parameter
  endif()
endfunction()
