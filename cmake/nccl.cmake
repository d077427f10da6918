# How the program and the libraries reach NCCL. Sets GBT_NCCL_FILE to what they link, if anything.
set(GBT_NCCL dlopen CACHE STRING "How NCCL is linked: dlopen, shared, static or off")
set_property(CACHE GBT_NCCL PROPERTY STRINGS dlopen shared static off)
set(GBT_NCCL_ROOT "" CACHE PATH "For GBT_NCCL=shared or static: the only folder to look in")

string(TOLOWER "${GBT_NCCL}" GBT_NCCL)
if(NOT GBT_NCCL MATCHES "^(dlopen|shared|static|off)$")
  message(FATAL_ERROR "GBT_NCCL can't be '${GBT_NCCL}'; it is dlopen, shared, static or off")
endif()

function(gbt_find_nccl name source)
  if(GBT_NCCL_ROOT)
    set(places PATHS ${GBT_NCCL_ROOT} NO_DEFAULT_PATH)
    set(where " in ${GBT_NCCL_ROOT}")
  elseif(GBT_HAVE_CUDA)
    set(places HINTS ${GBT_CUDA_INCLUDE}/..)
  endif()
  find_library(file ${name} ${places} PATH_SUFFIXES lib64 lib NO_CACHE)
  if(NOT file)
    message(FATAL_ERROR "GBT_NCCL=${GBT_NCCL} needs ${name}, which was not found${where}. Install "
            "${source}, give its folder as -DGBT_NCCL_ROOT=, or use -DGBT_NCCL=dlopen, which needs "
            "nothing to build")
  endif()
  set(GBT_NCCL_FILE ${file} PARENT_SCOPE)
endfunction()

set(GBT_NCCL_FILE "")
if(GBT_NCCL STREQUAL "shared")
  gbt_find_nccl(libnccl.so.2 "libnccl2 or pip's nvidia-nccl package")
elseif(GBT_NCCL STREQUAL "static")
  gbt_find_nccl(libnccl_static.a "NVIDIA's own libnccl-dev (pip's packages lack the archive)")
endif()
message(STATUS "NCCL: ${GBT_NCCL} ${GBT_NCCL_FILE}")
