# Probe-links every vendor function of the table.

set(IXB_ixformer_LIBRARIES Ixformer::ixformer)
set(IXB_ixformer_RUNTIME_DIRS "${Ixformer_RUNTIME_DIRS}")
set(IXB_ixformer_NEEDS_PYTHON ${Ixformer_NEEDS_PYTHON})
set(IXB_ixformer_RECORD "ixformer ${Ixformer_VERSION}
ixformer-api ${Ixformer_API}
vendor-device ${IXBRIDGE_VENDOR_DEVICE}
")
_ixbridge_fact(memory ixformer ${IXBRIDGE_VENDOR_DEVICE})
_ixbridge_fact(namespace "${Ixformer_API}::")
if(IXB_TORCH_CARD_REASON)
  _ixbridge_fact(unreachable ixformer "which this torch cannot reach")
endif()

set(IXB_INTERPRETER_SYMBOLS "")
if(Ixformer_NEEDS_PYTHON)
  set(IXB_INTERPRETER_SYMBOLS ALLOW_UNDEFINED "Py*" "_Py*")
endif()

if(NOT Ixformer_FOUND)
  _ixbridge_answer("${Ixformer_REASON}" ${IXB_OWN_CANDIDATES})
elseif(NOT IXB_TORCH_REASON STREQUAL "")
  _ixbridge_answer("${IXB_TORCH_REASON}" ${IXB_OWN_CANDIDATES})
else()
  # A declared Tensor mangles as the real one does, and spares the compile of torch's headers.
  _ixbridge_probe_candidates(
    ixformer "${IXB_OWN_CANDIDATES}" "namespace at { class Tensor; }"
    HEADERS optional string c10/util/Optional.h
    LIBRARIES Ixformer::ixformer
    RUNTIME_DIRECTORIES ${IXBRIDGE_RUNTIME_DIRS} ${Ixformer_RUNTIME_DIRS}
    PROVIDED ${IXB_PROVIDED} ${IXB_INTERPRETER_SYMBOLS})
endif()
