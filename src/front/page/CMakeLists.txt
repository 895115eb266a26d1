railfab_layer(USES core model/spec model/fabric model/topology model/physical plan/addressing plan/qos plan/routing
                   plan/workload plan/steering plan/config sim analysis/evidence analysis/study
                   analysis/diagnose front/report
              LIBRARIES nlohmann_json::nlohmann_json)
