find_package(doctest REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS unit/*.cpp support/*.cpp)
add_executable(ensue_tests ${test_sources})
# Tests spend their time in the library, so optimising them would only slow the build.
target_compile_options(ensue_tests PRIVATE -O0)
target_include_directories(ensue_tests PRIVATE . ${PROJECT_SOURCE_DIR})
set_target_properties(ensue_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
set_property(SOURCE unit/main.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(ensue_tests PRIVATE ensue_library doctest::doctest)
# Signals and pipes can only be tried on the real program.
add_dependencies(ensue_tests ensue)
target_compile_definitions(ensue_tests PRIVATE
  ENSUE_PROGRAM="$<TARGET_FILE:ensue>" ENSUE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Keeps `mpirun` on loopback.
add_library(ensue_loopback MODULE mpi/loopback.cpp)
add_dependencies(ensue_tests ensue_loopback)
target_compile_definitions(ensue_tests PRIVATE ENSUE_LOOPBACK="$<TARGET_FILE:ensue_loopback>")

include(${doctest_DIR}/doctest.cmake)
doctest_discover_tests(ensue_tests)

# The API is tried on the shared library alone, as its users have it.
add_executable(ensue_api_tests api/api_test.cpp)
target_compile_options(ensue_api_tests PRIVATE -O0 ${sanitizers})
target_link_options(ensue_api_tests PRIVATE ${sanitizers})
target_link_libraries(ensue_api_tests PRIVATE ensue::ensue doctest::doctest)
target_compile_definitions(ensue_api_tests PRIVATE ENSUE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
doctest_discover_tests(ensue_api_tests)

# The fuzzer's targets are always compiled, so that they keep up with what they call.
add_library(ensue_fuzz_targets OBJECT fuzz/entry.cpp fuzz/targets.cpp)
target_compile_options(ensue_fuzz_targets PRIVATE -O0)
target_include_directories(ensue_fuzz_targets PRIVATE .)
target_link_libraries(ensue_fuzz_targets PUBLIC ensue_library)
if(ENSUE_SANITIZE)
  add_executable(ensue_fuzz)
  target_link_libraries(ensue_fuzz PRIVATE ensue_fuzz_targets)
  target_link_options(ensue_fuzz PRIVATE -fsanitize=fuzzer)
  # The tests below cap memory, install, or only repeat what the unit tests reach.
  return()
endif()

# Debian's Selenium belongs to Debian's Python, which need not be the first on the path.
find_program(ENSUE_TEST_PYTHON python3 HINTS /usr/bin)
function(ensue_python_test name script)
  add_test(NAME ${name} COMMAND ${ENSUE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
endfunction()
ensue_python_test("the report and the live page in a browser" browser/page_test.py $<TARGET_FILE:ensue>)
ensue_python_test("the examples and links of the manual" manual/manual_test.py $<TARGET_FILE:ensue>)
ensue_python_test("limits and faults" limits/limits_test.py $<TARGET_FILE:ensue>)
# The tests of installing build this on their own. Here it gets the flags that tools/lint needs.
add_library(ensue_user OBJECT EXCLUDE_FROM_ALL install/user/user.cpp)
target_link_libraries(ensue_user PRIVATE ensue::ensue)
if(ENSUE_INSTALL)
  foreach(way MovedInstallation DebianPackage FetchContent)
    ensue_python_test("install: ${way}" install/install_test.py ${PROJECT_BINARY_DIR} ${way})
  endforeach()
endif()
