cmake_minimum_required(VERSION 3.25)
project(railfab VERSION 0.1.0 LANGUAGES CXX)

# Within another project, only the library is built.
include(CMakeDependentOption)
cmake_dependent_option(RAILFAB_CLI "Build the program, whose page needs Node" ON
                       PROJECT_IS_TOP_LEVEL OFF)
cmake_dependent_option(RAILFAB_LIBRARY "Build the C++ library" OFF RAILFAB_CLI ON)
cmake_dependent_option(RAILFAB_TESTS "Build the tests" OFF RAILFAB_CLI OFF)
cmake_dependent_option(RAILFAB_BENCH "Build the benchmarks" OFF RAILFAB_CLI OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
# The same spec and seed give the same bytes on processors with and without fused multiply-add.
add_compile_options(-ffp-contract=off)

if(RAILFAB_LIBRARY)
  # The program and the library share their objects. Without the second flag, GCC would stop
  # inlining.
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  add_compile_options(-fno-semantic-interposition)
endif()
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(METIS_LIBRARY metis REQUIRED)
if(RAILFAB_CLI)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json REQUIRED)
  find_package(OpenSSL REQUIRED)
  find_package(pugixml REQUIRED)
  find_package(simdjson REQUIRED)
  find_package(SQLite3 REQUIRED)
  find_package(ZLIB REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
endif()

include(cmake/Embed.cmake)
include(cmake/Layer.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  add_subdirectory(src EXCLUDE_FROM_ALL)
  return()
endif()
add_subdirectory(src)
add_subdirectory(packaging)

if(RAILFAB_TESTS OR RAILFAB_BENCH)
  add_subdirectory(bench/field)
  add_subdirectory(bench/series)
endif()
if(RAILFAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(RAILFAB_BENCH)
  add_subdirectory(bench)
  add_subdirectory(bench/accuracy)
endif()
