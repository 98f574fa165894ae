# Asks of every row of the table whether it can be compiled and linked here.
# Sets IXB_<id>_REASON, which is empty for a row that can.

function(_ixbridge_reject_provider provider reason)
  _ixbridge_rows_of(rows ${provider} ${IXB_ROWS})
  foreach(id IN LISTS rows)
    set(IXB_${id}_REASON "${reason}" PARENT_SCOPE)
  endforeach()
endfunction()

include("${IXB_FLOW}/probe_ixformer.cmake")
include("${IXB_FLOW}/probe_device.cmake")
_ixbridge_reject_provider(aten "${IXB_TORCH_REASON}")
