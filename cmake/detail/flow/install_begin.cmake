# Sends every install rule from here to the end of install.cmake to a scratch folder. The files take
# their places only once all have passed their gates and have room, each by one rename.

if(NOT IXBRIDGE_INSTALL)
  return()
endif()
set(IXB_COMPONENTS development tools)
if(IXBRIDGE_BRIDGE)
  list(APPEND IXB_COMPONENTS runtime python)
endif()
foreach(IXB_COMPONENT IN LISTS IXB_COMPONENTS)
  install(CODE "include([==[${PROJECT_SOURCE_DIR}/cmake/detail/verify/staging.cmake]==])
                _ixbridge_install_begin()"
          COMPONENT ${IXB_COMPONENT})
endforeach()
# CMake's own messages would name the scratch folder.
set(IXB_INSTALL_MESSAGE "${CMAKE_INSTALL_MESSAGE}")
set(CMAKE_INSTALL_MESSAGE NEVER)
