# Whether the project's own kernels can be compiled and linked, and how. See docs/device.md.
#
#   IXB_DEVICE_REASON        empty if they can; else why not, and what to do
#   IXB_DEVICE_MEMORY        whose tensors they take: cuda, or cpu in a build for a stand-in SDK
#   IXB_DEVICE_ARCH          what they are compiled for
#   IXB_DEVICE_RUNTIME_DIRS  where their libraries are
#   IXB_DEVICE_COMMAND       the compiler and its flags
#   IXB_DEVICE_INPUTS        the toolkit's files that the object depends on
#   IXB_DEVICE_LIBRARIES     targets to link
#   IXB_DEVICE_FEATURES      any of cuinfer, cublas and bf16

include("${CMAKE_CURRENT_LIST_DIR}/../../CheckBridgeSymbols.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../../CheckBridgeVariants.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/device/corex.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/device/hardening.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/device/nvcc.cmake")

# No part of the C++ runtime is needed, so a bridge without torch stays a C library.
set(IXB_DEVICE_HOST_FLAGS -fPIC -fno-exceptions -fno-threadsafe-statics)
set(IXB_DEVICE_INCLUDES "${PROJECT_SOURCE_DIR}/bridge" "${PROJECT_SOURCE_DIR}/bridge/include")

# _ixbridge_device_try(<out name> <out reason> <variant arguments>...): the first variant that
# compiles two real operators, which between them use all that the others do.
function(_ixbridge_device_try out_name out_reason)
  check_bridge_variants(
    kernels FIRST QUIET EXTENSION .cu
    CODE "#include \"device/moe_gen_idx.cu\"\n#include \"device/rms_norm.cu\"\n"
    INCLUDE_DIRECTORIES ${IXB_DEVICE_INCLUDES} ${ARGN})
  string(REGEX MATCHALL ";VARIANT;[a-z]+" names ";${ARGN}")
  list(FILTER names INCLUDE REGEX "^[a-z]")
  set(reasons "")
  foreach(name IN LISTS names)
    string(APPEND reasons " As ${name}: ${kernels_${name}_REASON}.")
  endforeach()
  set(${out_name} "${kernels}" PARENT_SCOPE)
  set(${out_reason} "cannot compile the kernels.${reasons}" PARENT_SCOPE)
endfunction()

# _ixbridge_device_links(<out reason> <target> <function>...): "" if all probe-link. They are C
# functions, so the compiler's check against their headers is what proves their types.
function(_ixbridge_device_links out_reason target)
  set(symbols "")
  foreach(name IN LISTS ARGN)
    list(APPEND symbols SYMBOL has_${name} ${name} "int(void)")
  endforeach()
  check_bridge_symbols(LANGUAGE C QUIET LIBRARIES ${target} PROVIDED ${IXB_PROVIDED}
                       RUNTIME_DIRECTORIES ${runtime_dirs} ${symbols})
  set(${out_reason} "" PARENT_SCOPE)
  foreach(name IN LISTS ARGN)
    if(NOT has_${name})
      set(${out_reason} "${name} does not link: ${has_${name}_REASON}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# Appends the GEMM libraries that link and compile to `features` and `libraries`.
function(_ixbridge_device_probe_gemm)
  set(cuinfer_functions cuinferCustomGemm cuinferCreate)
  set(cublas_functions cublasGemmEx cublasCreate_v2 cublasSetStream_v2)
  foreach(name IN ITEMS cuinfer cublas)
    if(NOT TARGET ${toolkit}${name})
      continue()
    endif()
    _ixbridge_device_links(reason ${toolkit}${name} ${${name}_functions})
    if(reason STREQUAL "")
      string(TOUPPER "IXB_DEVICE_${name}" definition)
      check_bridge_variants(
        gemm QUIET SOURCE "${PROJECT_SOURCE_DIR}/bridge/device/gemm_library.cu" COMPILER ${command}
        INCLUDE_DIRECTORIES ${IXB_DEVICE_INCLUDES} VARIANT library DEFINITIONS ${definition})
      set(reason "${gemm_library_REASON}")
    endif()
    if(reason STREQUAL "")
      list(APPEND features ${name})
      list(APPEND libraries ${toolkit}${name})
    else()
      message(STATUS "Device GEMM does without ${name}: ${reason}")
    endif()
  endforeach()
  if(features)
    check_bridge_variants(
      type QUIET EXTENSION .cu COMPILER ${command} VARIANT bf16
      CODE "#include <cuda_runtime.h>\nint bf16_type() { return CUDA_R_16BF; }\n")
    list(APPEND features ${type})
  endif()
  set(features "${features}" PARENT_SCOPE)
  set(libraries "${libraries}" PARENT_SCOPE)
endfunction()

# A toolchain's function sets `reason`; or else `command`, `architectures`, `runtime_dirs`,
# `inputs`, `toolkit` (the prefix of its library targets) and `host_prefix` (which aims the next
# flag at the host's code alone).
function(_ixbridge_probe_device)
  foreach(name IN ITEMS reason command architectures runtime_dirs inputs features libraries)
    set(${name} "")
  endforeach()
  set(memory cuda)
  set(chosen "${IXBRIDGE_DEVICE_COMPILER}")
  get_filename_component(chosen_name "${chosen}" NAME)
  set(compiler "${chosen}")
  if(NOT chosen STREQUAL "" AND NOT IS_ABSOLUTE "${chosen}")
    get_filename_component(compiler "${chosen}" PROGRAM)
  endif()

  if(chosen STREQUAL "")
    set(memory "${IXBRIDGE_VENDOR_DEVICE}")
    _ixbridge_device_corex("${CoreX_COMPILER}")
  elseif(NOT EXISTS "${compiler}" OR IS_DIRECTORY "${compiler}")
    set(reason "There is no such program. Give its absolute path, or a name that is on PATH.")
  elseif(chosen_name MATCHES "nvcc" OR IXBRIDGE_ARCH MATCHES "^(sm_|[0-9])")
    _ixbridge_device_nvcc("${compiler}")
  else()
    _ixbridge_device_corex("${compiler}")
  endif()

  if(reason STREQUAL "")
    set(libraries ${toolkit}cudart)
    _ixbridge_device_links(reason ${libraries} cudaLaunchKernel cudaStreamIsCapturing)
  endif()
  if(reason STREQUAL "")
    _ixbridge_device_probe_gemm()
    _ixbridge_device_harden(command "${host_prefix}")
  elseif(NOT chosen STREQUAL "")
    message(FATAL_ERROR "IXBRIDGE_DEVICE_COMPILER is '${chosen}', which cannot be used. ${reason}")
  endif()

  set(arch "${architectures}")
  foreach(name IN ITEMS reason memory arch runtime_dirs command inputs libraries features)
    string(TOUPPER "IXB_DEVICE_${name}" result)
    set(${result} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()

_ixbridge_probe_device()
