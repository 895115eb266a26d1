# railfab_layer([USES layer...] [LIBRARIES target...])
#
# Makes one library, railfab_<folder>, from the sources of the current folder. USES names the
# folders whose headers it includes; .ci/check-layers holds the includes to that list.
function(railfab_layer)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "USES;LIBRARIES")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM arg_USES REPLACE "^(.*/)?([^/]+)$" "railfab_\\2")
  add_library(railfab_${folder} STATIC ${sources})
  target_include_directories(railfab_${folder} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(railfab_${folder} PUBLIC ${arg_USES} fmt::fmt PRIVATE ${arg_LIBRARIES})
endfunction()
