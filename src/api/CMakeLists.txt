# The libraries that host programs link: libgbt.so and libgbt.a, each with every layer in it.
target_compile_definitions(gbt_api PRIVATE GBT_VERSION="${PROJECT_VERSION}")
# Loading libstdc++ would double the start-up time, and all that we use of it is std::to_chars.
target_link_options(gbt_api INTERFACE -static-libstdc++ -static-libgcc)

set(layers api boost io cpu tree params loss data collective base)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:gbt_\\0>" OUTPUT_VARIABLE objects)

add_library(gbt_shared SHARED ${objects})
add_dependencies(gbt_shared gbt_mpi_plugins)
target_link_libraries(gbt_shared PRIVATE gbt_api gbt_gpu)
target_link_options(gbt_shared PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" "LINKER:--exclude-libs,ALL")
set_target_properties(gbt_shared PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The archive holds one object, in which all but the public names are local, so that none of ours
# can collide with a host's.
if(GBT_HAVE_CUDA)
  list(APPEND objects $<TARGET_OBJECTS:gbt_gpu_host> $<TARGET_FILE:gbt_gpu_kernels>)
else()
  list(APPEND objects $<TARGET_OBJECTS:gbt_gpu_absent>)
endif()
list(APPEND objects $<TARGET_OBJECTS:gbt_nccl>)
if(GBT_NCCL STREQUAL "static")
  list(APPEND objects ${GBT_NCCL_FILE})
endif()
add_custom_command(OUTPUT gbt.o COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -Wl,--force-group-allocation -o gbt.o ${objects}
          -l:libstdc++.a
  COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=_Z* gbt.o # C++ has "unique" ones, which resist
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=gbt_* gbt.o
  DEPENDS gbt_shared)
add_library(gbt_static STATIC gbt.o)
target_link_libraries(gbt_static PRIVATE PkgConfig::JSON_C PkgConfig::UTF8PROC PkgConfig::COMPRESSION
  OpenMP::OpenMP_C Threads::Threads m ${CMAKE_DL_LIBS})
if(GBT_HAVE_CUDA)
  target_link_libraries(gbt_static PRIVATE $<TARGET_PROPERTY:gbt_gpu_kernels,INTERFACE_LINK_LIBRARIES>)
endif()
if(GBT_NCCL STREQUAL "shared")
  target_link_libraries(gbt_static PRIVATE ${GBT_NCCL_FILE})
endif()

foreach(library gbt_shared gbt_static)
  target_include_directories(${library} INTERFACE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME gbt LINKER_LANGUAGE CXX
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
