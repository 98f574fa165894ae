# Tells the planner of IXBRIDGE_PROFILE, and of where the library looks for a profile at run time.

function(_ixbridge_profile_facts)
  set(layout hnd)
  if(Ixformer_API STREQUAL "torch_ext")
    set(layout std)
  endif()
  _ixbridge_fact(layout ${layout})

  set(folder "${CMAKE_INSTALL_FULL_SYSCONFDIR}/ixbridge")
  if(NOT IS_ABSOLUTE "${CMAKE_INSTALL_SYSCONFDIR}" AND NOT IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}"
     AND NOT folder MATCHES "^/etc/opt/")
    file(RELATIVE_PATH folder "/prefix/${CMAKE_INSTALL_LIBDIR}"
         "/prefix/${CMAKE_INSTALL_SYSCONFDIR}/ixbridge")
  endif()
  _ixbridge_fact(configuration-folder "${folder}")

  if(NOT IXBRIDGE_PROFILE STREQUAL "")
    get_filename_component(file "${IXBRIDGE_PROFILE}" ABSOLUTE)
    _ixbridge_fact(profile "${file}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    string(REPLACE ":" ";" searched "$ENV{LD_LIBRARY_PATH}")
    foreach(folder IN LISTS IXB_RUNTIME_DIRS BridgeTorch_LIBRARY_DIRS CoreX_LIBRARY_DIR searched
                            CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
      _ixbridge_fact(profile-folder "${folder}")
    endforeach()
  endif()
endfunction()

_ixbridge_profile_facts()
