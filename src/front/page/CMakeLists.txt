railfab_layer(USES core model/spec model/fabric model/topology model/physical plan/addressing plan/qos plan/routing
                   plan/workload plan/steering plan/config sim analysis/evidence analysis/study
                   analysis/diagnose front/report
              LIBRARIES nlohmann_json::nlohmann_json OpenSSL::Crypto ZLIB::ZLIB)

set(web ${PROJECT_SOURCE_DIR}/web)
set(report_page ${CMAKE_CURRENT_BINARY_DIR}/report.html)
set(live_page ${CMAKE_CURRENT_BINARY_DIR}/live.html)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)
add_custom_command(
  OUTPUT ${report_page} ${live_page}
  COMMAND node build.mjs ${report_page} ${live_page}
  WORKING_DIRECTORY ${web}
  DEPENDS ${web_sources} ${web}/build.mjs ${web}/package-lock.json
  VERBATIM)
railfab_embed(railfab_page report_template ${report_page})
railfab_embed(railfab_page live_template ${live_page})
