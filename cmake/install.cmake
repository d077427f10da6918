# What `cmake --install` gives. No installed file knows the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME gbt)
set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/gbt)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/gbt)
set(generated ${PROJECT_BINARY_DIR}/installed)
file(MAKE_DIRECTORY ${generated})

# An NCCL that is linked stays where it was found.
set_target_properties(gbt gbt_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS gbt)
install(TARGETS gbt_shared EXPORT gbt-shared INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS gbt_static EXPORT gbt-static INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/gbt TYPE INCLUDE)
set(GBT_PLUGINS "")
foreach(mpi openmpi mpich)
  if(TARGET gbt-${mpi})
    install(TARGETS gbt-${mpi} DESTINATION ${CMAKE_INSTALL_LIBDIR}/gbt COMPONENT ${mpi})
    list(APPEND GBT_PLUGINS ${mpi})
  endif()
endforeach()

# The program writes its own man page and completion.
add_custom_command(OUTPUT ${generated}/gbt.1 ${generated}/gbt.bash DEPENDS gbt VERBATIM
  COMMAND gbt help man > ${generated}/gbt.1
  COMMAND gbt help completion > ${generated}/gbt.bash)
add_custom_target(gbt_installed ALL DEPENDS ${generated}/gbt.1 ${generated}/gbt.bash)
add_dependencies(gbt_installed gbt_shared gbt_static)
install(FILES ${generated}/gbt.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/gbt.bash RENAME gbt
        DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions)

install(FILES README.md CHANGELOG.md LICENSE NOTICE DESTINATION ${documents})
install(DIRECTORY docs DESTINATION ${documents})
install(DIRECTORY demo DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/gbt USE_SOURCE_PERMISSIONS)

# For find_package.
get_target_property(GBT_MODULES gbt_static GBT_MODULES)
list(JOIN GBT_MODULES " " GBT_MODULES)
target_link_options(gbt_static INTERFACE
  "$<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/gbt>")
configure_file(cmake/gbt-config.cmake.in ${generated}/gbt-config.cmake @ONLY)
write_basic_package_version_file(${generated}/gbt-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/gbt-config.cmake ${generated}/gbt-config-version.cmake DESTINATION ${package})
install(EXPORT gbt-shared NAMESPACE gbt:: FILE shared.cmake DESTINATION ${package})
install(EXPORT gbt-static NAMESPACE gbt:: FILE static.cmake DESTINATION ${package})

# For pkg-config. Requires.private would ask for the modules' files even of those who link libgbt.so.
list(JOIN GBT_STATIC_STATIC_LDFLAGS " " GBT_STATIC_FLAGS)
get_target_property(GBT_LIBRARIES gbt_static GBT_LIBRARIES)
list(TRANSFORM GBT_LIBRARIES PREPEND -l REGEX "^[^/]")
list(JOIN GBT_LIBRARIES " " GBT_LIBRARIES)
file(RELATIVE_PATH GBT_HEADERS ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/gbt.pc.in ${generated}/gbt.pc @ONLY)
install(FILES ${generated}/gbt.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
