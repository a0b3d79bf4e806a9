include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# A library from outside the system's folders, such as a newer oneDNN, is found again after installing.
set_target_properties(tolk tolk_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tolk)
install(DIRECTORY recipes DESTINATION ${CMAKE_INSTALL_DATADIR}/tolk)
install(DIRECTORY docs examples TYPE DOC)
install(FILES README.md LICENSE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

# The program writes both from the definitions that it parses by.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET tolk POST_BUILD BYPRODUCTS tolk.1 tolk.bash
                     COMMAND tolk --manual > tolk.1 COMMAND tolk --completion > tolk.bash)
  install(FILES ${PROJECT_BINARY_DIR}/tolk.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${PROJECT_BINARY_DIR}/tolk.bash RENAME tolk
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tolk)
install(TARGETS tolk_library EXPORT tolk INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tolk TYPE INCLUDE)
install(EXPORT tolk NAMESPACE tolk:: FILE tolkConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(tolkConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tolkConfigVersion.cmake DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tolk developers")
set(CPACK_PACKAGE_DESCRIPTION "The program, its recipes and manual, and the C++ library with its headers.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, openmpi-bin")
include(CPack)
