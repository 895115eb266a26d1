cmake_minimum_required(VERSION 3.25)
project(lose_a_spine LANGUAGES CXX)

set(RAILFAB_GIT "" CACHE STRING "A git URL to build railfab from, in place of an installed one")
if(RAILFAB_GIT)
  include(FetchContent)
  FetchContent_Declare(railfab GIT_REPOSITORY ${RAILFAB_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(railfab)
else()
  find_package(railfab 0.1 REQUIRED)
endif()

add_executable(lose_a_spine lose_a_spine.cpp)
target_link_libraries(lose_a_spine PRIVATE railfab::railfab)
