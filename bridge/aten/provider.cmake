# Any torch that C++ can be compiled against will do.

_ixbridge_answer("${IXB_TORCH_REASON}" ${IXB_OWN_CANDIDATES})
set(IXB_aten_RUNTIME_DIRS "${BridgeTorch_LIBRARY_DIRS}")
if(BridgeTorch_HAS_CUDA AND CoreX_FOUND)
  list(APPEND IXB_aten_RUNTIME_DIRS ${CoreX_DRIVER_DIR} "${CoreX_LIBRARY_DIR}")
endif()
