# Whether torch can be sent work on a device. Its stream headers include the CUDA runtime's, which
# torch does not ship. Sets:
#   IXB_HAVE_TORCH_CUDA, IXB_TORCH_CUDA_INCLUDE_DIR   0 or 1; where those headers are
#   IXB_TORCH_CARD_REASON   why torch cannot take the tensors that are meant for the card; empty if
#                           it can, or if host memory stands in for the card

function(_ixbridge_find_cuda_headers out)
  get_filename_component(python_bin "${BridgeTorch_PYTHON_EXECUTABLE}" DIRECTORY)
  _ixbridge_glob(conda_dirs "${python_bin}" ../targets/*/include)
  set(${out} "" PARENT_SCOPE)
  foreach(dir IN LISTS CoreX_INCLUDE_DIR conda_dirs
          ITEMS "$ENV{CUDA_HOME}/include" "$ENV{CUDA_PATH}/include" /usr/local/cuda/include
                /usr/include)
    if(EXISTS "${dir}/cuda_runtime_api.h")
      get_filename_component(dir "${dir}" ABSOLUTE)
      set(${out} "${dir}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

set(IXB_HAVE_TORCH_CUDA 0)
set(IXB_TORCH_CARD_REASON "")
if(BridgeTorch_FOUND AND BridgeTorch_HAS_CUDA)
  _ixbridge_find_cuda_headers(IXB_TORCH_CUDA_INCLUDE_DIR)
  if(IXB_TORCH_CUDA_INCLUDE_DIR)
    set(IXB_HAVE_TORCH_CUDA 1)
  else()
    string(CONCAT IXB_TORCH_CARD_REASON "This torch has CUDA, but without cuda_runtime_api.h it "
                  "cannot be given tensors on a card. Set CoreX_ROOT, or CUDA_HOME in the "
                  "environment, to the toolkit that torch was built with.")
  endif()
elseif(BridgeTorch_FOUND)
  string(CONCAT IXB_TORCH_CARD_REASON "This torch has no CUDA, so it takes no tensor on a card. "
                "For a card, set Python3_EXECUTABLE to the Python that has CoreX's torch.")
endif()
if(IXBRIDGE_VENDOR_DEVICE STREQUAL "cpu")
  set(IXB_TORCH_CARD_REASON "")
elseif(IXB_TORCH_CARD_REASON AND (CoreX_FOUND OR Ixformer_FOUND OR BridgeTorch_HAS_CUDA))
  message(WARNING "The ixformer and aten providers will decline every call on a card. "
                  "${IXB_TORCH_CARD_REASON}")
endif()
