# The libraries that host programs link: libgbt.so and libgbt.a, each with every layer in it.
target_compile_definitions(gbt_api PRIVATE GBT_VERSION="${PROJECT_VERSION}")
# Loading libstdc++ would double the start-up time, and all that we use of it is std::to_chars.
target_link_options(gbt_api INTERFACE -static-libstdc++ -static-libgcc)

set(layers api boost report cpu tree predict model io params loss data collective base)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:gbt_\\0>" OUTPUT_VARIABLE objects)

add_library(gbt_shared SHARED ${objects})
add_dependencies(gbt_shared gbt_mpi_plugins)
target_link_libraries(gbt_shared PRIVATE gbt_api gbt_gpu)
# Idle teams run the library's code for as long as their threads live, so dlclose must leave it.
target_link_options(gbt_shared PRIVATE "LINKER:-z,nodelete"
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" "LINKER:--exclude-libs,ALL")
# Before 1.0 a minor version may change the public structs, so it is part of the soname.
set_target_properties(gbt_shared PROPERTIES EXPORT_NAME gbt LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# The archive holds one object, in which all but the public names are local, so that none of ours
# can collide with a host's. Like libgbt.so it has the CUDA runtime in it, and needs no toolkit.
if(GBT_HAVE_CUDA)
  list(APPEND objects $<TARGET_OBJECTS:gbt_gpu_host> $<TARGET_FILE:gbt_gpu_kernels>)
else()
  list(APPEND objects $<TARGET_OBJECTS:gbt_gpu_absent>)
endif()
list(APPEND objects $<TARGET_OBJECTS:gbt_nccl> $<$<STREQUAL:${GBT_NCCL},static>:${GBT_NCCL_FILE}>
     $<$<BOOL:${GBT_HAVE_CUDA}>:${GBT_CUDART}>)
add_custom_command(OUTPUT gbt.o COMMAND_EXPAND_LISTS VERBATIM
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -Wl,--force-group-allocation -o gbt.o "${objects}"
          -l:libstdc++.a
  COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=_Z* gbt.o # C++ has "unique" ones, which resist
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=gbt_* gbt.o
  DEPENDS gbt_shared)
add_library(gbt_static STATIC gbt.o)
set_target_properties(gbt_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)

# What the archive needs: modules of pkg-config, and libraries that come with the compiler.
set(modules json-c libutf8proc zlib libzstd)
set(libraries pthread m rt ${CMAKE_DL_LIBS})
if(GBT_NCCL STREQUAL "shared")
  list(APPEND libraries ${GBT_NCCL_FILE})
endif()
pkg_check_modules(GBT_STATIC REQUIRED QUIET IMPORTED_TARGET ${modules})
target_link_libraries(gbt_static PRIVATE PkgConfig::GBT_STATIC ${libraries})
set_target_properties(gbt_static PROPERTIES GBT_MODULES "${modules}" GBT_LIBRARIES "${libraries}")
target_link_options(gbt_static INTERFACE "$<BUILD_INTERFACE:LINKER:-rpath,${PROJECT_BINARY_DIR}>")

foreach(library gbt_shared gbt_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME gbt
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
add_library(gbt::gbt ALIAS gbt_shared)
add_library(gbt::static ALIAS gbt_static)
