cmake_minimum_required(VERSION 3.22)
project(ensue VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Simulates temporal rules, and checks properties of their traces")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

option(ENSUE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ENSUE_INSTALL "Take part in `cmake --install`" ${PROJECT_IS_TOP_LEVEL})
option(ENSUE_SANITIZE "Build with sanitizers, and build the fuzzer; needs Clang" OFF)
option(ENSUE_WERROR "Treat warnings as errors" OFF)

# Reals are computed as written, so the compiler may not fuse a multiplication into an addition.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${ENSUE_WERROR}>:-Werror>)
add_link_options(LINKER:--as-needed)

find_package(absl REQUIRED)
find_package(Boost REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pegtl 3.2 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sleef REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

# A folder compiled as one takes a third of the time, most of which goes into the same headers.
function(ensue_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(cli/main\\.cpp|engine/native/llvm/|picture/graphviz/|view/http/|experiment/mpi/|api/)")
add_library(ensue_library STATIC ${library_sources})
ensue_compile_by_folder(ensue_library)
target_include_directories(ensue_library PUBLIC src PRIVATE .)
target_compile_definitions(ensue_library PRIVATE ENSUE_VERSION="${PROJECT_VERSION}")
target_link_libraries(ensue_library
  PUBLIC fmt::fmt absl::flat_hash_map absl::flat_hash_set
  PRIVATE Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json taocpp::pegtl
          PkgConfig::sleef PkgConfig::utf8proc ${CMAKE_DL_LIBS})
# It goes into the program and into libensue.so alike.
set_target_properties(ensue_library PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
if(ENSUE_SANITIZE)
  # Not the plug-ins, since the inline code of LLVM must agree with its library.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  # Without inlining, the fuzzer would spend its time counting the calls of small templates.
  target_compile_options(ensue_library PUBLIC ${sanitizers} PRIVATE -fsanitize=fuzzer-no-link -O1)
  # These checks sit at every use of a pointer, and the address sanitizer finds most of the same.
  target_compile_options(ensue_library PUBLIC -fno-sanitize=vptr,null,alignment -gline-tables-only)
  target_link_options(ensue_library PUBLIC ${sanitizers})
endif()

# The build folder is laid out like an installation, as src/base/installation.hpp describes.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/ensue)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models ${PROJECT_BINARY_DIR}/share/ensue/models SYMBOLIC)

function(ensue_place_plugin name)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ensue)
  add_dependencies(ensue_library ${name})
  set_property(GLOBAL APPEND PROPERTY ENSUE_PLUGINS ${name})
endfunction()

# A small plug-in: one source file around one library.
function(ensue_plugin name source library)
  add_library(${name} MODULE ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${name} PRIVATE ${library})
  ensue_place_plugin(${name})
endfunction()

add_subdirectory(src/engine/native/llvm)
set_property(SOURCE src/engine/native/kernel/program.cpp PROPERTY
  COMPILE_DEFINITIONS ENSUE_COMPILER_PLUGIN="$<TARGET_FILE_NAME:ensue_compiler>")
add_subdirectory(src/picture)
add_subdirectory(src/view)
add_subdirectory(src/experiment)

add_subdirectory(src/api)

add_executable(ensue src/cli/main.cpp)
target_link_libraries(ensue PRIVATE ensue_library)

if(ENSUE_INSTALL)
  include(cmake/install.cmake)
endif()
if(ENSUE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
