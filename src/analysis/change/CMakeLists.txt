railfab_layer(USES core model/spec model/fabric plan/addressing plan/config analysis/evidence
                   analysis/diagnose
              LIBRARIES nlohmann_json::nlohmann_json yaml-cpp)
