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
  # For the same reason, only ASan looks at the tests' own code.
  target_compile_options(${program} PRIVATE -O0 -fno-sanitize=undefined,float-cast-overflow)
  target_link_libraries(${program} PRIVATE GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${program} DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${label})
endfunction()

railfab_tests(unit_tests unit core model plan sim analysis system series)
target_link_libraries(unit_tests PRIVATE railfab_study railfab_config railfab_os railfab_store railfab_lab
                                         railfab_adopt railfab_field railfab_series railfab_report railfab_sweep
                                         nlohmann_json::nlohmann_json)

# These run the program as a user does.
railfab_tests(cli_tests cli front guides)
target_link_libraries(cli_tests PRIVATE railfab_field railfab_series nlohmann_json::nlohmann_json
                                        SQLite::SQLite3 PkgConfig::httplib)
target_compile_definitions(cli_tests PRIVATE RAILFAB_PROGRAM="$<TARGET_FILE:railfab>")
add_dependencies(cli_tests railfab)

# A script that cannot run here says why and exits 77.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS *_test.sh)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND ${script} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  list(APPEND outside_tests ${name})
endforeach()
add_test(NAME report_in_chromium COMMAND npm test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web)
set_tests_properties(
  ${outside_tests} report_in_chromium
  PROPERTIES ENVIRONMENT RAILFAB=${PROJECT_BINARY_DIR}/railfab SKIP_RETURN_CODE 77 RUN_SERIAL ON)
# An emulated guest, a browser and a compiler slow down most on a busy machine.
set_tests_properties(guest_lab_test report_in_chromium fetch_content_test PROPERTIES TIMEOUT 900)
