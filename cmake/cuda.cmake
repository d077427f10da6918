# Finds the CUDA toolkit, if there is one, and compiles kernels with it. CMake's own CUDA language
# is not used: it has to be newer than the toolkit, and it links the C++ runtime.
#
# Sets GBT_HAVE_CUDA, GBT_TOOLKIT_BIN and GBT_NVCC_ARCHITECTURES. The targets gbt_cuda_headers and
# gbt_cudart exist either way, and are empty without a toolkit.
set(GBT_CUDA_ARCHITECTURES "75;80;86;89;90;100;120" CACHE STRING
    "Compute capabilities to build for, of those that nvcc knows; the newest also gets PTX")

add_library(gbt_cuda_headers INTERFACE)
add_library(gbt_cudart INTERFACE)
set(GBT_HAVE_CUDA OFF)

# Those of the wanted architectures that nvcc supports, the oldest first.
function(gbt_supported_architectures result)
  execute_process(COMMAND ${GBT_NVCC} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  set(supported "")
  foreach(number IN LISTS GBT_CUDA_ARCHITECTURES)
    if(number IN_LIST known)
      list(APPEND supported ${number})
    endif()
  endforeach()
  list(SORT supported COMPARE NATURAL)
  set(${result} "${supported}" PARENT_SCOPE)
endfunction()

# Why the toolkit of GBT_NVCC can't be used; empty if it can.
function(gbt_toolkit_problem result)
  execute_process(COMMAND ${GBT_NVCC} --version OUTPUT_VARIABLE banner ERROR_QUIET)
  string(REGEX MATCH "release ([0-9.]+)" banner "${banner}")
  set(version "${CMAKE_MATCH_1}")
  file(REAL_PATH ${GBT_NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH bin)
  cmake_path(GET bin PARENT_PATH root)
  set(roots ${root} ${root}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux ${root}/targets/sbsa-linux)
  find_path(GBT_CUDA_INCLUDE cuda_runtime_api.h HINTS ${roots} PATH_SUFFIXES include)
  find_library(GBT_CUDART libcudart_static.a HINTS ${roots} PATH_SUFFIXES lib64 lib)
  if(NOT version VERSION_GREATER_EQUAL 11.7)
    set(${result} "${GBT_NVCC} is older than 11.7" PARENT_SCOPE)
  elseif(NOT GBT_CUDA_INCLUDE OR NOT GBT_CUDART)
    set(${result} "${root} lacks cuda_runtime_api.h or libcudart_static.a" PARENT_SCOPE)
  elseif(NOT GBT_NVCC_ARCHITECTURES)
    set(${result} "${GBT_NVCC} supports none of GBT_CUDA_ARCHITECTURES" PARENT_SCOPE)
  else()
    set(${result} "" PARENT_SCOPE)
  endif()
endfunction()

if(GBT_CUDA)
  find_program(GBT_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
               PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
  set(GBT_CUDA_PROBLEM "nvcc was not found")
  if(GBT_NVCC)
    gbt_supported_architectures(GBT_NVCC_ARCHITECTURES)
    gbt_toolkit_problem(GBT_CUDA_PROBLEM)
  endif()
  if(GBT_CUDA_PROBLEM)
    message(STATUS "Building without CUDA: ${GBT_CUDA_PROBLEM}")
  else()
    message(STATUS "Building with CUDA: ${GBT_NVCC}")
    set(GBT_HAVE_CUDA ON)
    file(REAL_PATH ${GBT_NVCC} GBT_TOOLKIT_BIN)
    cmake_path(GET GBT_TOOLKIT_BIN PARENT_PATH GBT_TOOLKIT_BIN)
    target_include_directories(gbt_cuda_headers SYSTEM INTERFACE ${GBT_CUDA_INCLUDE})
    target_link_libraries(gbt_cudart INTERFACE ${GBT_CUDART} ${CMAKE_DL_LIBS} pthread rt)
  endif()
endif()

set(GBT_NVCC_FLAGS
    -std=c++17 -O3 -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include
    # The same bits as on the CPU.
    -fmad=false -ftz=false -prec-div=true -prec-sqrt=true
    # A register spill is a warning, and so an error.
    -Werror=all-warnings -Xptxas=--warn-on-spills,--warning-as-error
    # The host stubs must need nothing of libstdc++.
    -Xcompiler=-fPIC,-fno-exceptions,-fno-threadsafe-statics
    -Xfatbin=-compress-all)

# gbt_nvcc_library(NAME files...): a static library of kernels. Files are given by absolute path.
# The tests read the PTX and cubins that went into it. Those of each file stay in a folder, FOLDER
# for the object FOLDER.o, and the target's property GBT_KEPT lists the folders.
function(gbt_nvcc_library name)
  list(TRANSFORM GBT_NVCC_ARCHITECTURES REPLACE ".+" "-gencode=arch=compute_\\0,code=sm_\\0"
       OUTPUT_VARIABLE codes)
  list(GET GBT_NVCC_ARCHITECTURES -1 newest)
  list(APPEND codes -gencode=arch=compute_${newest},code=compute_${newest})
  set(folders "")
  foreach(source IN LISTS ARGN)
    cmake_path(GET source FILENAME file)
    set(kept ${CMAKE_CURRENT_BINARY_DIR}/${name}-${file})
    add_custom_command(
      OUTPUT ${kept}.o
      COMMAND ${CMAKE_COMMAND} -E rm -rf ${kept}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${kept}
      COMMAND ${GBT_NVCC} ${GBT_NVCC_FLAGS} ${codes} --keep --keep-dir ${kept}
              -MD -MF ${kept}.o.d -c ${source} -o ${kept}.o
      COMMAND find ${kept} -type f -not -name *.ptx -not -name *.cubin -delete
      DEPENDS ${source}
      DEPFILE ${kept}.o.d
      COMMENT "Building CUDA object ${file}"
      VERBATIM)
    list(APPEND folders ${kept})
  endforeach()
  list(TRANSFORM folders APPEND .o OUTPUT_VARIABLE objects)
  add_library(${name} STATIC ${objects} ${PROJECT_SOURCE_DIR}/src/gpu/kernels/kernel.h)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C GBT_KEPT "${folders}")
  target_link_libraries(${name} PUBLIC gbt_cudart)
endfunction()
