# The compiler plug-in. LLVM is linked in statically, because that loads in a third of the time.
find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
find_package(TBB REQUIRED)

add_library(ensue_compiler MODULE draws.cpp emitter.cpp folds.cpp functions.cpp plugin.cpp
  residents.cpp sleef.cpp threads.cpp)
ensue_compile_by_folder(ensue_compiler)
set_target_properties(ensue_compiler PROPERTIES CXX_VISIBILITY_PRESET hidden)
ensue_place_plugin(ensue_compiler)
target_include_directories(ensue_compiler PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(ensue_compiler SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# Its own code runs once; nearly all the time is spent inside LLVM.
target_compile_options(ensue_compiler PRIVATE -O1)
llvm_map_components_to_libnames(llvm_libraries orcjit nativecodegen)
target_link_libraries(ensue_compiler PRIVATE ${llvm_libraries} TBB::tbb)
target_link_options(ensue_compiler PRIVATE
  LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:--no-undefined LINKER:--strip-all)
