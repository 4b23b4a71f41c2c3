# What an install adds to the libraries: the headers, and the files for find_package and pkg-config.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/nnpool)
install(DIRECTORY include/nnpool TYPE INCLUDE)
install(EXPORT nnpool-targets NAMESPACE nnpool:: DESTINATION ${package_dir})

configure_file(cmake/nnpool-config.cmake.in nnpool-config.cmake @ONLY)
write_basic_package_version_file(nnpool-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/nnpool-config.cmake
              ${PROJECT_BINARY_DIR}/nnpool-config-version.cmake DESTINATION ${package_dir})

# A C compiler links neither the C++ runtime nor OpenMP's, and a static nnpool needs both.
set(runtimes)
if(NOT BUILD_SHARED_LIBS)
  set(runtimes ${OpenMP_CXX_LIBRARIES} ${CMAKE_DL_LIBS} ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_ITEM runtimes ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
  list(TRANSFORM runtimes PREPEND -l REGEX "^[^/-]")
  list(JOIN runtimes " " runtimes)
endif()
# The paths are relative to the file, so that the installed tree can move.
file(RELATIVE_PATH pc_to_headers
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/nnpool.pc.in nnpool.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/nnpool.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
