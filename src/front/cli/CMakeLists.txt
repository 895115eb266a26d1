railfab_layer(USES core system/os front/report front/app front/serve LIBRARIES CLI11::CLI11)

add_executable(railfab main.cpp)
target_link_libraries(railfab PRIVATE railfab_cli)
set_target_properties(railfab PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
