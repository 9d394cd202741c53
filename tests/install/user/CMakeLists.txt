# A project that uses Ensue: an installed one, or with ENSUE_REPOSITORY, one that it fetches.
cmake_minimum_required(VERSION 3.22)
project(user CXX)

set(CMAKE_CXX_STANDARD 17)
if(ENSUE_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(ensue GIT_REPOSITORY ${ENSUE_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(ensue)
else()
  find_package(ensue 0.1 REQUIRED)
endif()

add_executable(user user.cpp)
target_compile_options(user PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(user PRIVATE ensue::ensue)
