# What the package builders need from a build folder. docs/packaging.md describes the routes.
#
#   packaging/verify-staged.cmake   the gate, for files that a package builder has stripped
#   packaging/provides              the CoreX version and architectures, one name a line
#   CPackConfig.cmake

set(IXB_PACKAGING "${CMAKE_CURRENT_LIST_DIR}")

function(_ixbridge_write_staged_gate)
  get_property(gates GLOBAL PROPERTY _IXBRIDGE_INSTALL_GATES)
  string(REPLACE "$<CONFIG>" "${CMAKE_BUILD_TYPE}" gates "${gates}")
  configure_file("${IXB_PACKAGING}/verify-staged.cmake.in" packaging/verify-staged.cmake @ONLY)
endfunction()

# Such as corex-3.2.3;ivcore10. Empty unless the bridge calls into the SDK.
function(_ixbridge_vendor_labels out)
  set(labels "")
  if(IXBRIDGE_BRIDGE AND CoreX_FOUND AND IXB_PROVIDERS MATCHES "ixformer|device|aten")
    _ixbridge_known_architectures(architectures)
    set(labels "corex-${CoreX_VERSION}" ${architectures})
    string(TOLOWER "${labels}" labels)
    list(TRANSFORM labels REPLACE "[^-a-z0-9.]" ".")
    list(TRANSFORM labels REPLACE "-$" "")
  endif()
  set(${out} "${labels}" PARENT_SCOPE)
endfunction()

_ixbridge_write_staged_gate()
_ixbridge_vendor_labels(IXB_VENDOR_LABELS)
list(TRANSFORM IXB_VENDOR_LABELS PREPEND ixbridge- OUTPUT_VARIABLE IXB_PACKAGE_PROVIDES)
list(JOIN IXB_PACKAGE_PROVIDES "\n" IXB_LINES)
_ixbridge_write_file("${PROJECT_BINARY_DIR}/packaging/provides" "${IXB_LINES}\n")
include("${IXB_PACKAGING}/cpack/cpack.cmake")
