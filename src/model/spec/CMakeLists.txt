railfab_layer(USES core LIBRARIES yaml-cpp)
foreach(kind servers switches)
  railfab_embed(railfab_spec ${kind}_catalog_text ${PROJECT_SOURCE_DIR}/catalog/${kind}.yaml)
endforeach()
