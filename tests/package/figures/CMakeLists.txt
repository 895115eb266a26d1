cmake_minimum_required(VERSION 3.25)
project(figures LANGUAGES CXX)

find_package(railfab REQUIRED)
find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
add_executable(figures figures.cpp)
target_link_libraries(figures PRIVATE railfab::railfab GTest::gtest_main nlohmann_json::nlohmann_json)
# The oldest standard that the header allows.
set_target_properties(figures PROPERTIES CXX_STANDARD 17 COMPILE_WARNING_AS_ERROR ON)
target_compile_options(figures PRIVATE -Wall -Wextra -Wpedantic)
