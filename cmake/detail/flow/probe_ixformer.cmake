# Probe-links every vendor function of the table.
# Sets IXB_<id>_REASON and _CAUSE, or IXB_<id>_LIBRARY and _MANGLED.

include(CheckBridgeSymbols)

# The driver is the target host's to supply.
set(IXB_PROVIDED "libcuda.so*")

function(_ixbridge_probe_ixformer)
  _ixbridge_rows_of(rows ixformer ${IXB_ROWS})
  set(symbols "")
  foreach(id IN LISTS rows)
    list(APPEND symbols SYMBOL have_${id} ${IXB_${id}_FUNCTION}
         "${IXB_${id}_RETURNS}${IXB_${id}_PARAMETERS}")
  endforeach()
  set(interpreter_symbols "")
  if(Ixformer_NEEDS_PYTHON)
    set(interpreter_symbols ALLOW_UNDEFINED "Py*" "_Py*")
  endif()
  # A declared Tensor mangles as the real one does, and spares the compile of torch's headers.
  check_bridge_symbols(
    QUIET
    HEADERS optional string c10/util/Optional.h
    PRELUDE "namespace at { class Tensor; }"
    LIBRARIES Ixformer::ixformer
    RUNTIME_DIRECTORIES ${IXBRIDGE_RUNTIME_DIRS} ${Ixformer_RUNTIME_DIRS}
    PROVIDED ${IXB_PROVIDED} ${interpreter_symbols} ${symbols})

  foreach(id IN LISTS rows)
    set(reason "${have_${id}_REASON}")
    if(have_${id}_CAUSE STREQUAL "absent")
      string(CONCAT reason "This ixformer has no such symbol: ${IXB_${id}_FUNCTION}. "
                    "`bridgecheck doctor` lists what it has.")
    elseif(NOT have_${id} AND NOT have_${id}_CAUSE MATCHES "^(compile|link|missing-library)$")
      set(reason "This ixformer has no such symbol. ${reason}")
    endif()
    set(IXB_${id}_REASON "${reason}" PARENT_SCOPE)
    set(IXB_${id}_CAUSE "${have_${id}_CAUSE}" PARENT_SCOPE)
    set(IXB_${id}_LIBRARY "${have_${id}_LIBRARY}" PARENT_SCOPE)
    set(IXB_${id}_MANGLED "${have_${id}_SYMBOL}" PARENT_SCOPE)
  endforeach()
endfunction()

if(NOT Ixformer_FOUND)
  _ixbridge_reject_provider(ixformer "${Ixformer_REASON}")
elseif(NOT IXB_TORCH_REASON STREQUAL "")
  _ixbridge_reject_provider(ixformer "${IXB_TORCH_REASON}")
else()
  _ixbridge_probe_ixformer()
endif()
