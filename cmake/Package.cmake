# What `cmake --install` installs, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME rsbflow)

configure_file(docs/rsbflow.1.in rsbflow.1 @ONLY)
# The CUDA toolkit's libraries may lie where the loader does not look.
set_target_properties(rsbflow rsbflow_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS rsbflow)
install(FILES ${PROJECT_BINARY_DIR}/rsbflow.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/rsbflow)
install(FILES scripts/render.py DESTINATION ${CMAKE_INSTALL_DATADIR}/rsbflow)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN *.in EXCLUDE)

# The library's package files find the rest from their own place, so an installed tree can be moved.
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rsbflow)
file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/rsbflow.pc.in rsbflow.pc @ONLY)
write_basic_package_version_file(rsbflow-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/rsbflow.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/rsbflow-config-version.cmake DESTINATION ${cmake_folder})
install(TARGETS rsbflow_shared EXPORT rsbflow INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT rsbflow NAMESPACE rsbflow:: FILE rsbflow-config.cmake DESTINATION ${cmake_folder})
install(FILES include/rsbflow.h TYPE INCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "rsbflow" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Simulator of 2-D incompressible flow, on a GPU or a CPU")
set(CPACK_PACKAGE_DESCRIPTION "Runs a case file, and writes pictures, tables and ParaView files.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "paraview, ffmpeg")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
