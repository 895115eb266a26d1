find_package(GTest REQUIRED)
include(GoogleTest)

# railfab_tests(program label folder...)
function(railfab_tests program label)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${program} ${sources})
  # One translation unit for each top folder keeps a cold build and lint short.
  set_target_properties(${program} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    string(REGEX REPLACE "^${CMAKE_CURRENT_SOURCE_DIR}/([^/]+)/.*" "\\1" group ${source})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  target_include_directories(${program} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${program} PRIVATE RAILFAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Tests spend their time in the library; optimising them only slows the build.
  target_compile_options(${program} PRIVATE -O0)
  target_link_libraries(${program} PRIVATE GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${program} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${label})
endfunction()

railfab_tests(unit_tests unit core system)
target_link_libraries(unit_tests PRIVATE railfab_os)
