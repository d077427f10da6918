# One static library for each layer. A layer links only layers listed above it.
find_package(Threads REQUIRED)
pkg_check_modules(JSON_C REQUIRED IMPORTED_TARGET json-c>=0.13)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET zlib libzstd)

function(gbt_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c ${name}/*.cpp ${name}/*.h)
  list(FILTER sources EXCLUDE REGEX "/src/collective/(mpi/plugin|nccl/linking)/") # are built apart
  add_library(gbt_${name} STATIC ${sources})
  set_target_properties(gbt_${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(gbt_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(gbt_${name} PUBLIC ${ARGN})
endfunction()

gbt_layer(base Threads::Threads m ${CMAKE_DL_LIBS})
gbt_layer(collective gbt_base ${CMAKE_DL_LIBS})
file(RELATIVE_PATH plugins ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/gbt)
set_source_files_properties(collective/mpi/loader.c PROPERTIES COMPILE_DEFINITIONS
  "GBT_PLUGINS_FROM_PROGRAM=\"${plugins}\"")
gbt_layer(data gbt_collective)
gbt_layer(loss gbt_data)
gbt_layer(params gbt_loss)
gbt_layer(io gbt_params PkgConfig::UTF8PROC PkgConfig::COMPRESSION)
gbt_layer(model gbt_io PkgConfig::JSON_C)
gbt_layer(predict gbt_model)
gbt_layer(tree gbt_predict)
gbt_layer(cpu gbt_tree)
gbt_layer(report gbt_model)
target_compile_definitions(gbt_report PRIVATE GBT_VERSION="${PROJECT_VERSION}")
gbt_layer(boost gbt_cpu gbt_report)
gbt_layer(api gbt_boost)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  file(GLOB_RECURSE avx2_sources CONFIGURE_DEPENDS *_avx2.c)
  file(GLOB_RECURSE avx512_sources CONFIGURE_DEPENDS *_avx512.c)
  # Unaligned, a short loop's speed changes by a twentieth with where the linker puts it.
  set_source_files_properties(${avx2_sources} PROPERTIES COMPILE_OPTIONS
    "-mavx2;-mbmi;-mbmi2;-falign-loops=32")
  set_source_files_properties(${avx512_sources} PROPERTIES COMPILE_OPTIONS
    "-mavx512f;-mavx512dq;-mavx512bw;-mavx512vl;-mbmi;-mbmi2;-mprefer-vector-width=512")
endif()
add_subdirectory(collective)
add_subdirectory(gpu)
add_subdirectory(api)
