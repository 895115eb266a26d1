railfab_layer(USES core model/spec model/fabric model/physical plan/addressing plan/qos plan/routing plan/workload plan/steering plan/config sim analysis/evidence analysis/study analysis/diagnose analysis/adopt analysis/change analysis/slowdown system/os system/lab
              LIBRARIES nlohmann_json::nlohmann_json pugixml::pugixml)
target_compile_definitions(railfab_report PUBLIC RAILFAB_VERSION="${PROJECT_VERSION}")

set(web ${PROJECT_SOURCE_DIR}/web)
set(page ${CMAKE_CURRENT_BINARY_DIR}/report.html)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)
add_custom_command(
  OUTPUT ${page}
  COMMAND node build.mjs ${page}
  WORKING_DIRECTORY ${web}
  DEPENDS ${web_sources} ${web}/build.mjs ${web}/package-lock.json
  VERBATIM)
railfab_embed(railfab_report report_template ${page})
railfab_embed(railfab_report acceptance_style ${CMAKE_CURRENT_SOURCE_DIR}/acceptance.css)
