# CPack reads this once for each kind of package.
if(CPACK_GENERATOR STREQUAL DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION net)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Only sweeps under mpirun or srun load Open MPI. CPack has no setting to leave a library out.
  set(SHLIBDEPS_EXECUTABLE dpkg-shlibdeps -xlibopenmpi3)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin, frr, iproute2, lldpd, qemu-system-x86, busybox-static")
else()
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)
endif()
