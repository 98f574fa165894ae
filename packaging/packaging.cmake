# What the package builders need from a build folder. docs/packaging.md describes the routes.
#
#   packaging/verify-staged.cmake   the gate, for files that a package builder has stripped
#   packaging/provides              the CoreX version and architectures, one name a line
#   packaging/label                 those as the end of a release, such as .corex3.2.3.ivcore10
#   packaging/scripts/              what a package runs when it is installed or removed
#   packaging/run-example           runs the C example, if there is one and it may be loaded
#   CPackConfig.cmake

set(IXB_PACKAGING "${CMAKE_CURRENT_LIST_DIR}")

function(_ixbridge_write_staged_gate)
  get_property(gates GLOBAL PROPERTY _IXBRIDGE_INSTALL_GATES)
  string(REPLACE "$<CONFIG>" "${CMAKE_BUILD_TYPE}" gates "${gates}")
  configure_file("${IXB_PACKAGING}/verify-staged.cmake.in" packaging/verify-staged.cmake @ONLY)
endfunction()

# The check after an install, as dpkg and as rpm take it.
function(_ixbridge_write_install_check)
  get_filename_component(library "${CMAKE_INSTALL_LIBDIR}" ABSOLUTE BASE_DIR /usr)
  get_filename_component(data "${CMAKE_INSTALL_DATADIR}" ABSOLUTE BASE_DIR /usr)
  list(TRANSFORM IXB_PROVIDED PREPEND --provided= OUTPUT_VARIABLE words)
  if(IXB_NEEDS_PYTHON)
    list(APPEND words "--python=${BridgeTorch_PYTHON_EXECUTABLE}")
  endif()
  list(APPEND words "--manifest=${data}/ixbridge/ixbridge.exports"
       "${library}/libixbridge.so.${PROJECT_VERSION_MAJOR}")
  string(REPLACE "'" "'\\''" words "${words}")
  list(JOIN words "' '" arguments)
  set(arguments "'${arguments}'")
  file(READ "${IXB_PACKAGING}/verify-installed.in" script)
  string(CONFIGURE "${script}" script @ONLY)
  set(folder "${PROJECT_BINARY_DIR}/packaging/scripts")
  _ixbridge_write_file("${folder}/postinst" "${script}")
  string(REPLACE "%" "%%" script "${script}")
  _ixbridge_write_file("${folder}/rpm-verify" "${script}")
  _ixbridge_write_file("${folder}/rpm-post" "/sbin/ldconfig\n${script}")
endfunction()

function(_ixbridge_write_example_run)
  set(command "test ! -e \"$1\" || \"$1\"")
  if(NOT IXBRIDGE_LOAD_CHECK)
    set(command "echo \"$1 was not run, since IXBRIDGE_LOAD_CHECK is off.\"")
  endif()
  _ixbridge_write_file("${PROJECT_BINARY_DIR}/packaging/run-example" "${command}\n")
endfunction()
_ixbridge_write_example_run()

# Empty unless the bridge calls into the SDK.
set(IXB_VENDOR_LABELS "")
if(IXBRIDGE_BRIDGE AND CoreX_FOUND AND IXB_LINKS_SDK)
  include("${IXB_PACKAGING}/labels/labels.cmake")
  _ixbridge_known_architectures(IXB_ARCHITECTURES)
  _ixbridge_vendor_labels(IXB_VENDOR_LABELS ${IXB_ARCHITECTURES})
endif()

# The spec sets this, since a package must hold what its name promises.
list(JOIN IXB_VENDOR_LABELS " " IXB_LINES)
if(DEFINED IXBRIDGE_REQUIRE_LABELS AND NOT IXBRIDGE_REQUIRE_LABELS STREQUAL IXB_LINES)
  message(FATAL_ERROR "The package is named for '${IXBRIDGE_REQUIRE_LABELS}', but this build is "
                      "for '${IXB_LINES}'. Set CoreX_ROOT and IXBRIDGE_ARCH in cmake_options.")
endif()

_ixbridge_write_staged_gate()
if(IXBRIDGE_BRIDGE)
  _ixbridge_write_install_check()
endif()
string(REPLACE ";" "." IXB_PACKAGE_LABEL ";${IXB_VENDOR_LABELS}")
string(REGEX REPLACE "-|^[.]$" "" IXB_PACKAGE_LABEL "${IXB_PACKAGE_LABEL}")
_ixbridge_write_file("${PROJECT_BINARY_DIR}/packaging/label" "${IXB_PACKAGE_LABEL}\n")
list(TRANSFORM IXB_VENDOR_LABELS PREPEND ixbridge- OUTPUT_VARIABLE IXB_PACKAGE_PROVIDES)
list(JOIN IXB_PACKAGE_PROVIDES "\n" IXB_LINES)
_ixbridge_write_file("${PROJECT_BINARY_DIR}/packaging/provides" "${IXB_LINES}\n")
include("${IXB_PACKAGING}/cpack/cpack.cmake")
