# libensue.so. It is shared, so that its users need none of the libraries that Ensue is built from.
add_library(ensue_api SHARED model.cpp results.cpp translation.cpp)
add_library(ensue::ensue ALIAS ensue_api)
ensue_compile_by_folder(ensue_api)
set_target_properties(ensue_api PROPERTIES
  OUTPUT_NAME ensue EXPORT_NAME ensue LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  CXX_VISIBILITY_PRESET default LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_definitions(ensue_api PRIVATE ENSUE_VERSION="${PROJECT_VERSION}")
target_compile_features(ensue_api INTERFACE cxx_std_17)
target_link_libraries(ensue_api PRIVATE ensue_library)
target_link_options(ensue_api PRIVATE LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# A project that builds Ensue sees the one header under its installed name, and no other.
configure_file(ensue.hpp ${PROJECT_BINARY_DIR}/include/ensue/ensue.hpp COPYONLY)
target_include_directories(ensue_api INTERFACE
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
