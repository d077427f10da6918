# Debian packages: gbt, and one for each MPI plug-in, so that gbt itself depends on no MPI.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "gbt's developers" CACHE STRING "The Maintainer field of the packages")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL gbt ${GBT_PLUGINS})
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_GBT_PACKAGE_NAME gbt)
set(CPACK_DEBIAN_GBT_DESCRIPTION
    "The gbt program, its C libraries and their headers. It needs no CUDA, and where it was\n\
built with CUDA it uses GPUs through their driver.")

foreach(mpi IN LISTS GBT_PLUGINS)
  string(TOUPPER ${mpi} component)
  set(CPACK_DEBIAN_${component}_PACKAGE_DEPENDS "gbt (= ${PROJECT_VERSION})")
  set(CPACK_DEBIAN_${component}_DESCRIPTION "The plug-in that joins gbt's processes through ${mpi}.")
endforeach()
list(TRANSFORM GBT_PLUGINS PREPEND gbt- OUTPUT_VARIABLE suggested)
list(JOIN suggested " | " CPACK_DEBIAN_GBT_PACKAGE_SUGGESTS)
include(CPack)
