railfab_layer(USES core LIBRARIES nlohmann_json::nlohmann_json pugixml::pugixml simdjson::simdjson)
