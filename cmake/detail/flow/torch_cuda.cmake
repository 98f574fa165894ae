# Whether torch can be sent work on a device. Its stream headers include the CUDA runtime's, which
# torch does not ship. Sets IXB_HAVE_TORCH_CUDA (0 or 1) and IXB_TORCH_CUDA_INCLUDE_DIR.

function(_ixbridge_find_cuda_headers out)
  get_filename_component(python_bin "${BridgeTorch_PYTHON_EXECUTABLE}" DIRECTORY)
  file(GLOB conda_dirs "${python_bin}/../targets/*/include")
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
if(BridgeTorch_FOUND AND BridgeTorch_HAS_CUDA)
  _ixbridge_find_cuda_headers(IXB_TORCH_CUDA_INCLUDE_DIR)
  if(IXB_TORCH_CUDA_INCLUDE_DIR)
    set(IXB_HAVE_TORCH_CUDA 1)
  else()
    message(WARNING "This torch has CUDA, but cuda_runtime_api.h was not found, so the ixformer "
                    "and aten providers will decline every call on a device. Set CoreX_ROOT, or "
                    "CUDA_HOME in the environment, to the toolkit that torch was built with.")
  endif()
endif()
