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

# Debian's Selenium belongs to Debian's Python, which need not be the first on the path.
find_program(ENSUE_TEST_PYTHON python3 HINTS /usr/bin)
add_test(NAME "the report and the live page in a browser"
  COMMAND ${ENSUE_TEST_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/browser/page_test.py $<TARGET_FILE:ensue>)
