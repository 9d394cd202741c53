pkg_check_modules(graphviz REQUIRED IMPORTED_TARGET libgvc)
ensue_plugin(ensue_graphviz graphviz/plugin.cpp PkgConfig::graphviz)

# Each of the page's files becomes a string that is named after it.
set(embedded "#include \"picture/page/files.hpp\"\n")
foreach(file page.css figure.js live.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
  file(READ page/${file} text)
  string(MAKE_C_IDENTIFIER ${file} name)
  string(APPEND embedded "const std::string_view ensue::picture::${name} = R\"file(${text})file\";\n")
endforeach()
file(CONFIGURE OUTPUT page_files.cpp CONTENT "@embedded@" @ONLY)
target_sources(ensue_library PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
