railfab_layer(USES core model/spec model/fabric model/physical plan/addressing plan/qos plan/routing plan/workload plan/steering plan/config sim analysis/evidence analysis/study analysis/diagnose analysis/adopt analysis/change analysis/slowdown system/os system/lab
              LIBRARIES nlohmann_json::nlohmann_json pugixml::pugixml)
target_compile_definitions(railfab_report PUBLIC RAILFAB_VERSION="${PROJECT_VERSION}")

railfab_embed(railfab_report acceptance_style ${CMAKE_CURRENT_SOURCE_DIR}/acceptance.css)
