railfab_layer(USES core model/spec plan/config sim analysis/study system/os system/lab front/report
                   front/app front/serve
              LIBRARIES CLI11::CLI11)
railfab_embed(railfab_cli manual_template ${CMAKE_CURRENT_SOURCE_DIR}/railfab.1.in)

add_executable(railfab main.cpp)
target_link_libraries(railfab PRIVATE railfab_cli)
set_target_properties(railfab PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
