# IXBRIDGE_REQUIRE_DEVICE: stops unless every basic operator has a kernel for the card.

function(_ixbridge_require_device)
  set(faults "")
  foreach(op IN LISTS IXB_OPERATORS)
    _ixbridge_picked_row(id ${op})
    _ixbridge_rows_of(own_kernels device ${IXB_${op}_SERVING})
    if(NOT IXB_${id}_PROVIDER MATCHES "^(ixformer|device|composed)$")
      list(APPEND faults "${op} (${IXB_${id}_PROVIDER})")
    elseif(IXB_${id}_PROVIDER STREQUAL "ixformer" AND IXB_TORCH_CARD_REASON AND NOT own_kernels)
      list(APPEND faults "${op} (ixformer, which this torch cannot reach)")
    endif()
  endforeach()
  if(faults)
    list(JOIN faults ", " faults)
    message(FATAL_ERROR "IXBRIDGE_REQUIRE_DEVICE is on, but neither ixformer nor device serves: "
                        "${faults}. The table above says why, and what to do.")
  endif()
endfunction()

if(IXBRIDGE_REQUIRE_DEVICE)
  _ixbridge_require_device()
endif()
