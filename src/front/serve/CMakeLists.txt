railfab_layer(USES core model/spec plan/config analysis/study system/os front/report front/page front/app
              LIBRARIES nlohmann_json::nlohmann_json PkgConfig::httplib)
