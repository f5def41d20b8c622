# `cmake --install`, `find_package(batchol)` and `cpack`.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/batchol)
install(DIRECTORY include/batchol TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)

# The target is made again where the package is found, for the toolkit that is there.
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/batchol-config.cmake.in batchol-config.cmake
                              INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
# Every release keeps the programs of earlier ones working.
write_basic_package_version_file(batchol-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/batchol-config.cmake ${PROJECT_BINARY_DIR}/batchol-config-version.cmake
              ${CMAKE_CURRENT_LIST_DIR}/targets.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME batchol-${PROJECT_VERSION})
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  include(CPack)
endif()
