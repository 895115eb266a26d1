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
  if(NOT RAILFAB_CLI)
    # Only the sources that railfab_program_only names use what such a build lacks.
    foreach(used IN LISTS arg_USES arg_LIBRARIES)
      if(used MATCHES "^railfab_|::" AND NOT TARGET ${used})
        list(REMOVE_ITEM arg_USES ${used})
        list(REMOVE_ITEM arg_LIBRARIES ${used})
      endif()
    endforeach()
  endif()
  add_library(railfab_${folder} STATIC ${sources})
  target_include_directories(railfab_${folder} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(railfab_${folder} PUBLIC ${arg_USES} fmt::fmt PRIVATE ${arg_LIBRARIES})
  # The sanitizers' build optimises only the layers in which its tests spend their time.
  if(folder IN_LIST RAILFAB_OPTIMISED_LAYERS)
    target_compile_options(railfab_${folder} PRIVATE -O1)
  endif()
endfunction()

# railfab_program_only(pattern...)
#
# Leaves these sources of the current folder out of a build of the library alone.
function(railfab_program_only)
  if(NOT RAILFAB_CLI)
    list(TRANSFORM ARGN APPEND .cpp OUTPUT_VARIABLE patterns)
    file(GLOB sources ${patterns})
    set_source_files_properties(${sources} PROPERTIES HEADER_FILE_ONLY ON)
  endif()
endfunction()
