# railfab_embed(target function file)
#
# Compiles a file into the target as `std::string_view railfab::<function>()`.
function(railfab_embed target function file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DINPUT=${file} -DOUTPUT=${source}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${file}
    VERBATIM)
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} text)
  file(WRITE ${OUTPUT}
       "#include <string_view>\nnamespace railfab {\nusing namespace std::literals;\n"
       "std::string_view ${FUNCTION}() { return R\"embedded(${text})embedded\"sv; }\n}\n")
endif()
