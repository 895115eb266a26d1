find_path(SIMGRID_INCLUDE_DIR simgrid/s4u.hpp REQUIRED)
find_library(SIMGRID_LIBRARY simgrid REQUIRED)

add_executable(simgrid_side simgrid_side.cpp)
target_include_directories(simgrid_side SYSTEM PRIVATE ${SIMGRID_INCLUDE_DIR})
target_link_libraries(simgrid_side PRIVATE railfab_core ${SIMGRID_LIBRARY})

add_executable(railfab_bench child.cpp command_runs.cpp commands.cpp flow_sets.cpp htsim_side.cpp
                             main.cpp packet_cases.cpp packets.cpp railfab_side.cpp render.cpp
                             commission.cpp parse.cpp serve.cpp slowdown.cpp steering.cpp
                             sweep.cpp versus_htsim.cpp versus_simgrid.cpp)
target_link_libraries(railfab_bench PRIVATE railfab_study railfab_report railfab_os railfab_field
                                            railfab_series nlohmann_json::nlohmann_json
                                            PkgConfig::httplib)
target_compile_definitions(railfab_bench PRIVATE
  RAILFAB_PROGRAM="$<TARGET_FILE:railfab>" SIMGRID_SIDE_PROGRAM="$<TARGET_FILE:simgrid_side>")
add_dependencies(railfab_bench railfab simgrid_side)
