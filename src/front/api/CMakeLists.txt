railfab_layer(USES core model/spec model/fabric model/physical plan/routing analysis/study system/os)
target_include_directories(railfab_api PUBLIC ${PROJECT_SOURCE_DIR}/include)
if(NOT RAILFAB_LIBRARY)
  return()
endif()

# Installed, it is shared, so that its users need none of the libraries' headers. Within another
# project it is static, so that there is nothing more to install.
if(PROJECT_IS_TOP_LEVEL)
  add_library(railfab_library SHARED $<TARGET_OBJECTS:railfab_api>)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(railfab_library PRIVATE LINKER:--version-script=${exports}
                      LINKER:--no-undefined)
  # Adding a field keeps sources working, but not binaries.
  set_target_properties(
    railfab_library PROPERTIES LINK_DEPENDS ${exports} VERSION ${PROJECT_VERSION}
                               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
else()
  add_library(railfab_library STATIC $<TARGET_OBJECTS:railfab_api>)
endif()
add_library(railfab::railfab ALIAS railfab_library)
set_target_properties(railfab_library PROPERTIES OUTPUT_NAME railfab EXPORT_NAME railfab
                                                 LINKER_LANGUAGE CXX)
target_link_libraries(railfab_library PRIVATE railfab_api)
target_compile_features(railfab_library INTERFACE cxx_std_17)
target_sources(railfab_library INTERFACE FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include
                               FILES ${PROJECT_SOURCE_DIR}/include/railfab/railfab.h)
