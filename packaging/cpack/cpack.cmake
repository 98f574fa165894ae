# cpack -G RPM, DEB or TGZ. cpack stages through the install rules, whose gate sees the files
# stripped, and nothing changes them afterwards.

# _ixbridge_packaging_field(<out> <file> <regex>): the rest of the first line that starts so.
function(_ixbridge_packaging_field out file start)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${IXB_PACKAGING}/${file}")
  file(STRINGS "${IXB_PACKAGING}/${file}" line REGEX "^${start}" LIMIT_COUNT 1 ENCODING UTF-8)
  string(REGEX REPLACE "^${start} *" "" line "${line}")
  set(${out} "${line}" PARENT_SCOPE)
endfunction()

# Names a component's packages as the spec and the Debian files do.
macro(_ixbridge_cpack_component component rpm deb summary)
  string(TOUPPER "${component}" IXB_KEY)
  list(APPEND CPACK_COMPONENTS_ALL ${component})
  set(CPACK_RPM_${IXB_KEY}_PACKAGE_NAME ${rpm})
  set(CPACK_RPM_${IXB_KEY}_PACKAGE_SUMMARY "${summary}")
  set(CPACK_DEBIAN_${IXB_KEY}_PACKAGE_NAME ${deb})
  set(CPACK_COMPONENT_${IXB_KEY}_DESCRIPTION "${summary}.")
  set(CPACK_IXBRIDGE_RPM_${component} ${rpm})
  set(CPACK_IXBRIDGE_DEBIAN_${component} ${deb})
endmacro()

# cpack packs one layout for every format, so a .pth file shows the interpreter where it is.
# The bytecode that the interpreter leaves there goes with the package.
function(_ixbridge_cpack_python_scripts)
  set(command "${IXB_PACKAGING}/python-site" "${BridgeTorch_PYTHON_EXECUTABLE}")
  _ixbridge_recall(site "${command}")
  if(site STREQUAL "")
    execute_process(COMMAND ${command} OUTPUT_VARIABLE site ERROR_QUIET)
    _ixbridge_remember("${command}" "${site}\n" ${command})
  endif()
  string(STRIP "${site}" site)
  set(CPACK_IXBRIDGE_PYTHON_SITE "${site}" PARENT_SCOPE)
  get_target_property(package ixbridge_python _IXBRIDGE_DESTINATION)
  get_filename_component(home "${package}" DIRECTORY)
  get_filename_component(full_home "${home}" ABSOLUTE BASE_DIR /usr)
  string(REPLACE "'" "'\\''" full_home "${full_home}")
  file(READ "${IXB_PACKAGING}/debian/remove-bytecode.in" removal)
  _ixbridge_write_file("${PROJECT_BINARY_DIR}/packaging/scripts/prerm"
                       "#!/bin/sh\nset -e\nsite='${full_home}'\n${removal}")
  if(site AND home)
    configure_file("${IXB_PACKAGING}/cpack/python-path.cmake.in" packaging/python-path.cmake @ONLY)
    install(SCRIPT "${PROJECT_BINARY_DIR}/packaging/python-path.cmake" COMPONENT python)
  endif()
endfunction()

set(CPACK_COMPONENTS_ALL "")
if(IXBRIDGE_BRIDGE)
  _ixbridge_cpack_component(runtime ixbridge libixbridge${PROJECT_VERSION_MAJOR}
                            "The library and its trial")
  configure_file("${IXB_PACKAGING}/debian/ixbridge-trial.postrm" packaging/scripts/postrm COPYONLY)
endif()
_ixbridge_cpack_component(development ixbridge-devel libixbridge-dev
                          "The header and the CMake modules")
if(TARGET bridgecheck)
  _ixbridge_cpack_component(tools ixbridge-tools ixbridge-tools "The checker, bridgecheck")
endif()
if(TARGET ixbridge_python)
  _ixbridge_cpack_component(python python3-ixbridge python3-ixbridge "The Python module")
  _ixbridge_cpack_python_scripts()
  set(CPACK_IXBRIDGE_PYTHON "${BridgeTorch_PYTHON_EXECUTABLE}")
endif()

_ixbridge_packaging_field(CPACK_PACKAGE_CONTACT debian/control Maintainer:)
_ixbridge_packaging_field(CPACK_RPM_PACKAGE_LICENSE rpm/ixbridge.spec License:)
string(REGEX REPLACE " *<.*" "" CPACK_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
set(CPACK_IXBRIDGE_LABEL "${IXB_PACKAGE_LABEL}")
set(CPACK_IXBRIDGE_PROVIDES "${IXB_PACKAGE_PROVIDES}")
set(CPACK_IXBRIDGE_RUNTIME_DIRS "${IXB_RUNTIME_DIRS}")
set(CPACK_IXBRIDGE_LIBDIR "${CMAKE_INSTALL_LIBDIR}")
set(CPACK_IXBRIDGE_BUILD "${PROJECT_BINARY_DIR}")
set(CPACK_IXBRIDGE_CMAKE "${CMAKE_COMMAND}")

# rpm's own strip would run after the gate.
string(JOIN "\n" CPACK_RPM_SPEC_MORE_DEFINE
       "%define __spec_install_post /bin/true" "%define _build_id_links none"
       "%define __provides_exclude ^(_native|ix_[a-z0-9_]*bridge)")
include(BridgeCPackFilter)
bridge_cpack_filter("^libpython3" "^python[(]abi")

set(CPACK_GENERATOR TGZ CACHE STRING "What cpack builds when it is not given -G")
set(CPACK_PACKAGE_FILE_NAME
    "ixbridge-${PROJECT_VERSION}${CPACK_IXBRIDGE_LABEL}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PROJECT_CONFIG_FILE "${IXB_PACKAGING}/cpack/formats.cmake")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
include(CPack)
