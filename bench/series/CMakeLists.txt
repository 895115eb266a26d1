# Simulated clusters in service, as Prometheus and Slurm record them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(railfab_series STATIC ${sources})
target_include_directories(railfab_series PUBLIC ${PROJECT_SOURCE_DIR}/bench
                                                 ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(railfab_series PUBLIC railfab_study railfab_config)
