railfab_layer(USES core system/os LIBRARIES ${CMAKE_DL_LIBS})

# Only the module links MPI, so that the program runs on machines without it.
get_target_property(sources railfab_sweep SOURCES)
list(FILTER sources EXCLUDE REGEX "/mpi_module\\.cpp$")
set_target_properties(railfab_sweep PROPERTIES SOURCES "${sources}")

# pkg-config gives the C library alone, where FindMPI adds the C++ bindings.
pkg_check_modules(open_mpi IMPORTED_TARGET ompi-c)
if(open_mpi_FOUND)
  add_library(railfab_mpi MODULE mpi_module.cpp)
  target_include_directories(railfab_mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(railfab_mpi PRIVATE OMPI_SKIP_MPICXX)
  target_link_libraries(railfab_mpi PRIVATE PkgConfig::open_mpi)
  set_target_properties(railfab_mpi PROPERTIES OUTPUT_NAME railfab-mpi
                                               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(railfab_sweep railfab_mpi)
  install(TARGETS railfab_mpi LIBRARY DESTINATION lib/railfab COMPONENT mpi)
endif()
