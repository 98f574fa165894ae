# The CoreX SDK under the names that CMake gives to NVIDIA's toolkit.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/compiler.cmake")

# _ixbridge_cuda_toolkit_targets(<out lacking> <more names>...), from the caller's CoreX. It also
# sets CUDA_<name>_LIBRARY and CUDAToolkit_<name>_FOUND.
function(_ixbridge_cuda_toolkit_targets out_lacking)
  if(NOT TARGET CUDA::toolkit)
    add_library(CUDA::toolkit INTERFACE IMPORTED)
    set_target_properties(
      CUDA::toolkit PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${CoreX_INCLUDE_DIR}"
                               INTERFACE_LINK_DIRECTORIES "${CoreX_LIBRARY_DIR}")
  endif()
  set(usual cudart cuda_driver cublas cublasLt cufft cufftw curand cusolver cusparse cupti nvrtc
            nvToolsExt nvml nvjpeg nppc cuFile)
  set(rare nvJitLink nvblas nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps
           culibos)
  list(TRANSFORM usual APPEND _static OUTPUT_VARIABLE archives)
  set(lacking "")
  foreach(name IN LISTS usual rare archives ARGN)
    _ixbridge_cuda_toolkit_library(file ${name})
    _ixbridge_component(CUDAToolkit ${name} "${file}")
    set(CUDAToolkit_${name}_FOUND ${CUDAToolkit_${name}_FOUND} PARENT_SCOPE)
    if(file STREQUAL "")
      if(name IN_LIST usual)
        list(APPEND lacking ${name})
      endif()
      continue()
    endif()
    set(CUDA_${name}_LIBRARY "${file}" PARENT_SCOPE)
    if(NOT TARGET CUDA::${name})
      add_library(CUDA::${name} INTERFACE IMPORTED)
      _ixbridge_link_file(CUDA::${name} "${file}")
      set_property(TARGET CUDA::${name} PROPERTY INTERFACE_INCLUDE_DIRECTORIES
                                                 "${CoreX_INCLUDE_DIR}")
    endif()
  endforeach()
  set(${out_lacking} "${lacking}" PARENT_SCOPE)
endfunction()

# The file for a target's name, or "". Projects link cudart_static because it is nvcc's default.
# CoreX has one runtime, so that name stands for it.
function(_ixbridge_cuda_toolkit_library out name)
  string(REGEX REPLACE "^cudart_static$" cudart name "${name}")
  string(REGEX REPLACE "^cuFile" cufile name "${name}")
  _ixbridge_corex_library(file ${name})
  if(file STREQUAL "")
    _ixbridge_first_file(file "${CoreX_LIBRARY_DIR}" "lib${name}.a")
  endif()
  set(${out} "${file}" PARENT_SCOPE)
endfunction()

function(_ixbridge_find_cuda_toolkit)
  _ixbridge_find_once(CoreX)
  set(CUDAToolkit_REASON "${CoreX_REASON}")
  set(CUDAToolkit_INCLUDE_DIRS "${CoreX_INCLUDE_DIR}")
  if(CoreX_FOUND)
    _ixbridge_cuda_toolkit_version(CUDAToolkit_VERSION)
    string(REPLACE "." ";" parts "${CUDAToolkit_VERSION}")
    list(POP_FRONT parts CUDAToolkit_VERSION_MAJOR CUDAToolkit_VERSION_MINOR
         CUDAToolkit_VERSION_PATCH)
    set(CUDAToolkit_BIN_DIR "${CoreX_ROOT_DIR}/bin")
    # Projects derive the toolkit's root and version from this. The SDK's nvcc only tells those.
    _ixbridge_first_file(CUDAToolkit_NVCC_EXECUTABLE "${CUDAToolkit_BIN_DIR}" nvcc clang++)
    set(CUDAToolkit_LIBRARY_DIR "${CoreX_LIBRARY_DIR}")
    set(CUDAToolkit_LIBRARY_ROOT "${CoreX_ROOT_DIR}")
    set(CUDAToolkit_TARGET_DIR "${CoreX_ROOT_DIR}")
    _ixbridge_version_mismatch(mismatch CUDAToolkit "${CUDAToolkit_VERSION}")
    if(mismatch STREQUAL "")
      _ixbridge_cuda_toolkit_targets(lacking ${CUDAToolkit_FIND_COMPONENTS})
    else()
      set(CUDAToolkit_REASON "The CUDA of CoreX ${CoreX_VERSION} ${mismatch}.")
    endif()
  endif()
  _ixbridge_conclude(CUDAToolkit CUDAToolkit_INCLUDE_DIRS)

  get_property(said GLOBAL PROPERTY _IXBRIDGE_CUDA_TOOLKIT_SAID)
  if(CUDAToolkit_FOUND AND lacking AND NOT said AND NOT CUDAToolkit_FIND_QUIETLY)
    set_property(GLOBAL PROPERTY _IXBRIDGE_CUDA_TOOLKIT_SAID TRUE)
    list(JOIN lacking ", " lacking)
    message(STATUS "CoreX ${CoreX_VERSION} has no CUDA:: target for ${lacking}; "
                   "cudart_static is its shared runtime")
  endif()
  get_cmake_property(results VARIABLES)
  list(FILTER results INCLUDE REGEX "^(CUDAToolkit_|CUDA_.*_LIBRARY$)")
  list(FILTER results EXCLUDE REGEX "^CUDAToolkit_(FIND_|ROOT$)")
  foreach(name IN LISTS results)
    set(${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()
