# CPack runs this on the tarball's files before it packs them.
execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/bundle ${CPACK_TEMPORARY_DIRECTORY}
                COMMAND_ERROR_IS_FATAL ANY)
