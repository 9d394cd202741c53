pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
ensue_plugin(ensue_http http/plugin.cpp PkgConfig::httplib)
