# Whether the kernels for the matrix units can be built, and what else depends on the architecture.

# _ixbridge_device_probe_matrix(<out ids> <id>...): the candidates that are left to probe. If the
# compiler lacks its make's matrix instruction, sets <id>_reason for those that need it. Asking that
# first spares such a host from compiling every kernel by itself.
function(_ixbridge_device_probe_matrix out_ids)
  set(ids ${ARGN})
  set(matrix_ids ${ARGN})
  list(FILTER matrix_ids INCLUDE REGEX "_matrix$")
  set(error "")
  if(matrix_ids)
    _ixbridge_device_compiles(error "${features}" device/matrix_probe.cu)
  endif()
  if(NOT error STREQUAL "")
    message(STATUS "The device kernels do without matrix units: ${error}")
    list(REMOVE_ITEM ids ${matrix_ids})
    foreach(id IN LISTS matrix_ids)
      set(${id}_reason "the matrix instruction does not compile: ${error}" PARENT_SCOPE)
    endforeach()
  endif()
  set(${out_ids} "${ids}" PARENT_SCOPE)
endfunction()

# Adds the architectures that architecture.cuh asks about to the caller's `features`.
function(_ixbridge_device_architecture_features)
  if(ivcore11 IN_LIST device_architectures)
    set(features ${features} ivcore11 PARENT_SCOPE)
  endif()
endfunction()
