# The last install rules, and the step that puts all of them in place (see install_begin.cmake).

if(NOT IXBRIDGE_INSTALL)
  return()
endif()
include(CMakePackageConfigHelpers)

set(IXB_PACKAGE_DIR "${CMAKE_INSTALL_LIBDIR}/cmake/ixbridge")
if(SKBUILD AND IXB_TOP_LEVEL)
  # A Python package of its own, since scikit-build-core imports the one that pyproject.toml names
  # as a prefix, and importing ixbridge would load torch.
  set(IXB_PACKAGE_DIR ixbridge_cmake)
endif()
set(IXB_STAGED "${PROJECT_BINARY_DIR}/CMakeFiles/ixbridge/install")

# The way from one install folder to another: relative, unless either is fixed outside the prefix.
function(_ixbridge_install_route out base from to)
  if(IS_ABSOLUTE "${from}" OR IS_ABSOLUTE "${to}")
    get_filename_component(route "${to}" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}")
  else()
    file(RELATIVE_PATH route "/prefix/${from}" "/prefix/${to}")
    string(REGEX REPLACE "/$" "" route "${base}${route}")
  endif()
  set(${out} "${route}" PARENT_SCOPE)
endfunction()

function(_ixbridge_install_pkg_config)
  _ixbridge_install_route(pc_prefix "\${pcfiledir}/" "${CMAKE_INSTALL_LIBDIR}/pkgconfig" "")
  if(CMAKE_INSTALL_PREFIX STREQUAL "/usr")
    # pkg-config leaves out -I and -L for the system's folders only if they are spelled plainly.
    set(pc_prefix /usr)
  endif()
  foreach(folder bindir libdir includedir)
    string(TOUPPER "CMAKE_INSTALL_${folder}" variable)
    _ixbridge_install_route(pc_${folder} "\${prefix}/" "" "${${variable}}")
  endforeach()
  string(REGEX REPLACE "([ '\"#\\])" "\\\\\\1" options "${IXB_PROGRAM_LINK_OPTIONS}")
  list(JOIN options " " pc_program_libs)
  configure_file("${PROJECT_SOURCE_DIR}/packaging/ixbridge.pc.in" "${IXB_STAGED}/ixbridge.pc" @ONLY)
  install(FILES "${IXB_STAGED}/ixbridge.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig"
          COMPONENT development)
endfunction()

function(_ixbridge_install_bridge)
  install(TARGETS ixbridge EXPORT ixbridge-targets
          LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT runtime
                  NAMELINK_COMPONENT development
          INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(FILES "${IXB_MANIFEST}" DESTINATION "${CMAKE_INSTALL_DATADIR}/ixbridge" COMPONENT runtime)
  install(FILES "${PROJECT_SOURCE_DIR}/bridge/include/ixbridge.h"
          DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}" COMPONENT development)
  install(EXPORT ixbridge-targets NAMESPACE ixbridge:: DESTINATION "${IXB_PACKAGE_DIR}"
          COMPONENT development)
  _ixbridge_install_pkg_config()
endfunction()

function(_ixbridge_install_cmake_package)
  set(IXB_HAS_BRIDGE FALSE)
  if(IXBRIDGE_BRIDGE)
    set(IXB_HAS_BRIDGE TRUE)
  endif()
  configure_file("${PROJECT_SOURCE_DIR}/packaging/ixbridge-config.cmake.in"
                 "${IXB_STAGED}/ixbridge-config.cmake" @ONLY)
  write_basic_package_version_file("${IXB_STAGED}/ixbridge-config-version.cmake"
                                   COMPATIBILITY SameMajorVersion)
  install(FILES "${IXB_STAGED}/ixbridge-config.cmake" "${IXB_STAGED}/ixbridge-config-version.cmake"
          DESTINATION "${IXB_PACKAGE_DIR}" COMPONENT development)

  if(SKBUILD AND IXB_TOP_LEVEL)
    _ixbridge_write_file("${IXB_STAGED}/__init__.py" "# The folder of ixbridge's CMake package.\n")
    install(FILES "${IXB_STAGED}/__init__.py" DESTINATION "${IXB_PACKAGE_DIR}"
            COMPONENT development)
  endif()

  set(modules "${IXB_PACKAGE_DIR}/modules")
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/cmake/" DESTINATION "${modules}" COMPONENT development
          REGEX "/(detail/flow|__pycache__)$" EXCLUDE
          PATTERN corex-clang PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                          GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  _ixbridge_install_route(tools "" "${modules}/detail" "${CMAKE_INSTALL_BINDIR}")
  _ixbridge_write_file("${IXB_STAGED}/installed.cmake"
                       "set(tools [[${tools}]])\nset(planner_digest ${IXB_PLANNER_DIGEST})\n")
  install(FILES "${IXB_STAGED}/installed.cmake" DESTINATION "${modules}/detail"
          COMPONENT development)
endfunction()

if(TARGET bridgecheck)
  if(NOT CMAKE_CROSSCOMPILING)
    include(BridgeVerify)
    bridge_verify(bridgecheck INSTALL_DESTINATION "${CMAKE_INSTALL_BINDIR}" COMPONENT tools)
  endif()
  install(TARGETS bridgecheck RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}" COMPONENT tools)
endif()
if(IXBRIDGE_BRIDGE)
  _ixbridge_install_bridge()
endif()
_ixbridge_install_cmake_package()
if(IXB_TOP_LEVEL AND TARGET bridgecheck)
  install(FILES packaging/rpm/macros.ixbridge DESTINATION lib/rpm/macros.d COMPONENT tools)
endif()
if(IXB_TOP_LEVEL AND NOT SKBUILD)
  include("${PROJECT_SOURCE_DIR}/packaging/manual.cmake")
endif()
foreach(IXB_COMPONENT IN LISTS IXB_COMPONENTS)
  install(CODE "_ixbridge_install_end(\"${IXB_INSTALL_MESSAGE}\")" COMPONENT ${IXB_COMPONENT})
endforeach()
if(IXB_TOP_LEVEL)
  include("${PROJECT_SOURCE_DIR}/packaging/packaging.cmake")
endif()
