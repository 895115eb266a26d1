# What `cmake --install` copies, and the two packages that CPack makes of it.
set(doc share/doc/railfab)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${doc} RENAME copyright COMPONENT licence)

if(RAILFAB_LIBRARY)
  include(CMakePackageConfigHelpers)
  set(version_file ${CMAKE_CURRENT_BINARY_DIR}/railfab-config-version.cmake)
  write_basic_package_version_file(${version_file} COMPATIBILITY SameMajorVersion)
  install(TARGETS railfab_library EXPORT railfab
          LIBRARY DESTINATION lib COMPONENT library
          FILE_SET HEADERS DESTINATION include COMPONENT library INCLUDES DESTINATION include)
  install(EXPORT railfab NAMESPACE railfab:: FILE railfab-config.cmake
          DESTINATION lib/cmake/railfab COMPONENT library)
  install(FILES ${version_file} DESTINATION lib/cmake/railfab COMPONENT library)
endif()
if(NOT RAILFAB_CLI)
  return()
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS railfab DESTINATION bin)
# They keep their places, so that the links between them work.
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${doc})
foreach(folder docs examples catalog)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder} DESTINATION ${doc} USE_SOURCE_PERMISSIONS
          PATTERN *-results EXCLUDE PATTERN .gitignore EXCLUDE)
endforeach()

# The notices of what is compiled in. The pages carry their own, which are installed as text.
foreach(package libcli11-dev libcpp-httplib-dev libfmt-dev libsimdjson-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${doc}/third-party
          RENAME ${package}.txt OPTIONAL)
endforeach()
install(CODE "set(pages \"${PROJECT_BINARY_DIR}/src/front/page\")
              set(notices \"${CMAKE_CURRENT_BINARY_DIR}/page-notices\")")
install(SCRIPT page_notices.cmake)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/page-notices/ DESTINATION ${doc}/third-party)

# railfab_install_printed(path word...): installs what the program prints for those words.
function(railfab_install_printed path)
  cmake_path(GET path PARENT_PATH folder)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${path})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  list(JOIN ARGN " " words)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:railfab>\" ${words}
                                OUTPUT_FILE \"${file}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder})
endfunction()
railfab_install_printed(share/man/man1/railfab.1.gz manual COMMAND gzip -9n)
railfab_install_printed(share/railfab/spec.schema.json schema)
railfab_install_printed(share/bash-completion/completions/railfab completion bash)
railfab_install_printed(share/zsh/vendor-completions/_railfab completion zsh)
railfab_install_printed(share/fish/vendor_completions.d/railfab.fish completion fish)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_FILE_NAME railfab-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The railfab maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "design, predict and configure the network of a GPU cluster")
set(CPACK_PACKAGE_DESCRIPTION
    "From one YAML spec, railfab sizes a fabric, lists its cables and parts,
predicts what nccl-tests will measure, plans SRv6 paths, and writes switch
and host configs. It diagnoses the real cluster from its own tools' output.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/each_package.cmake)
include(CPack)
