# The installed tree, and the Debian package of it. Its folders have fixed names, since its parts
# find each other by them: see src/base/installation.hpp.
include(CMakePackageConfigHelpers)

get_property(plugins GLOBAL PROPERTY ENSUE_PLUGINS)
install(TARGETS ensue RUNTIME DESTINATION bin)
install(TARGETS ${plugins} LIBRARY DESTINATION lib/ensue)
install(DIRECTORY models DESTINATION share/ensue)
install(DIRECTORY docs DESTINATION share/doc/ensue)
install(FILES README.md DESTINATION share/doc/ensue)

install(TARGETS ensue_api EXPORT ensue LIBRARY DESTINATION lib)
install(FILES src/api/ensue.hpp DESTINATION include/ensue)
install(EXPORT ensue NAMESPACE ensue:: FILE ensueConfig.cmake DESTINATION lib/cmake/ensue)
write_basic_package_version_file(ensueConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ensueConfigVersion.cmake DESTINATION lib/cmake/ensue)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Ensue project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "An interpreter for LEADSTO-style temporal rules, with its C++ library, models and manual.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
include(CPack)
