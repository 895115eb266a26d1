# tests/fuzz/run adds this to the project, which does not build it otherwise.
add_executable(fuzzer ${CMAKE_CURRENT_LIST_DIR}/fuzzer.cpp)
target_compile_features(fuzzer PRIVATE cxx_std_20)
target_compile_definitions(fuzzer PRIVATE RAILFAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzzer PRIVATE railfab_field railfab_series railfab_report)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
