# Run by CPack on the staged package: puts the commands on everybody's PATH.
file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/usr/bin)
foreach(command warpbox warpbox-nvcc)
  file(CREATE_LINK ../..${CPACK_PACKAGING_INSTALL_PREFIX}/bin/${command}
       ${CPACK_TEMPORARY_DIRECTORY}/usr/bin/${command} SYMBOLIC)
endforeach()
