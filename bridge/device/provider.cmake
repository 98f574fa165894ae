# Which of the project's own kernels can be compiled and linked, and how. See docs/device.md.
#
#   IXB_DEVICE_MEMORY        whose tensors they take: cuda, or cpu in a build for a stand-in SDK
#   IXB_DEVICE_ARCH          what they are compiled for
#   IXB_DEVICE_COMMAND       the compiler and its flags
#   IXB_DEVICE_OPTIONS       the flags that our kernels add to those
#   IXB_DEVICE_LIBRARIES     GEMM libraries to link
#   IXB_DEVICE_FEATURES      any of cuinfer, cublas and bf16
#   IXB_DEVICE_MOVES         whether moves.cu compiles, for the memory that the vendor takes

include(BridgeDeviceSources)
include("${CMAKE_CURRENT_LIST_DIR}/needs.cmake")

# _ixbridge_device_links(<out reason> <target> <function>...): "" if all probe-link. They are C
# functions, so the compiler's check against their headers is what proves their types.
function(_ixbridge_device_links out_reason target)
  set(symbols "")
  foreach(name IN LISTS ARGN)
    list(APPEND symbols SYMBOL has_${name} ${name} "int(void)")
  endforeach()
  check_bridge_symbols(LANGUAGE C QUIET LIBRARIES ${target} PROVIDED ${IXB_PROVIDED}
                       RUNTIME_DIRECTORIES ${device_runtime_dirs} ${symbols})
  set(${out_reason} "" PARENT_SCOPE)
  foreach(name IN LISTS ARGN)
    if(NOT has_${name})
      set(${out_reason} "${name} does not link: ${has_${name}_REASON}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# _ixbridge_device_compiles(<out error> <features> <source>...): the first error, or "".
function(_ixbridge_device_compiles out_error features)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" code)
  _ixbridge_device_definitions(definitions ${features})
  check_bridge_variants(
    unit QUIET EXTENSION .cu CODE "${code}" COMPILER ${device_command} OPTIONS ${options}
    INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/bridge" "${PROJECT_SOURCE_DIR}/bridge/include"
    VARIANT only DEFINITIONS ${definitions})
  string(REPLACE "${PROJECT_SOURCE_DIR}/" "" error "${unit_only_REASON}")
  set(${out_error} "${error}" PARENT_SCOPE)
endfunction()

# Sets `features` and `libraries` from the GEMM libraries that link and compile.
function(_ixbridge_device_probe_gemm)
  foreach(name IN ITEMS cuinfer cublas)
    if(NOT TARGET ${device_toolkit}${name})
      continue()
    endif()
    _ixbridge_device_links(reason ${device_toolkit}${name} ${IXB_DEVICE_${name}_FUNCTIONS})
    if(reason STREQUAL "")
      _ixbridge_device_compiles(reason ${name} device/gemm_library.cu)
    endif()
    if(reason STREQUAL "")
      list(APPEND features ${name})
      list(APPEND libraries ${device_toolkit}${name})
    else()
      message(STATUS "Device GEMM does without ${name}: ${reason}")
    endif()
  endforeach()
  if(features)
    check_bridge_variants(
      type QUIET EXTENSION .cu COMPILER ${device_command} VARIANT bf16
      CODE "#include <cuda_runtime.h>\nint bf16_type() { return CUDA_R_16BF; }\n")
    list(APPEND features ${type})
  endif()
  set(features "${features}" PARENT_SCOPE)
  set(libraries "${libraries}" PARENT_SCOPE)
endfunction()

# Sets `reason` if the compiler rejects what all operators share, and else <id>_reason for each
# candidate that it rejects. One unit of them all answers for the usual host, which takes each.
# Sets `moves` if it takes moves.cu.
function(_ixbridge_device_probe_kernels)
  set(own_sources "")
  foreach(id IN LISTS ARGN)
    list(APPEND own_sources "${IXB_${id}_SOURCE}")
  endforeach()
  _ixbridge_device_sources_of(sources ${own_sources})
  _ixbridge_device_compiles(error "${features}" ${sources} device/moves.cu)
  if(error STREQUAL "")
    set(moves TRUE PARENT_SCOPE)
    return()
  endif()
  list(GET device_command 0 compiler)
  set(advice "Please report this, with the SDK's version.")
  _ixbridge_device_sources_of(shared)
  _ixbridge_device_compiles(error "${features}" ${shared})
  if(NOT error STREQUAL "")
    set(reason "${compiler} cannot compile the kernels: ${error}. ${advice}" PARENT_SCOPE)
    return()
  endif()
  _ixbridge_device_compiles(error "${features}" device/moves.cu)
  if(error STREQUAL "")
    set(moves TRUE PARENT_SCOPE)
  else()
    message(STATUS "The vendor's operands are prepared with ATen, in more launches: ${error}")
  endif()
  foreach(id IN LISTS ARGN)
    _ixbridge_device_sources_of(sources "${IXB_${id}_SOURCE}")
    list(REMOVE_ITEM sources ${shared})
    _ixbridge_device_compiles(error "${features}" ${sources})
    if(NOT error STREQUAL "")
      set(${id}_reason "${compiler} rejects this kernel: ${error}. ${advice}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

function(_ixbridge_probe_device)
  foreach(name IN ITEMS options features libraries device_architectures device_runtime_dirs
      device_command moves)
    set(${name} "")
  endforeach()
  set(reason "IXBRIDGE_DEVICE is off.")
  if(IXBRIDGE_DEVICE)
    _ixbridge_device_toolchain()
    set(reason "${device_reason}")
  endif()
  if(reason STREQUAL "")
    _ixbridge_device_links(reason ${device_toolkit}cudart ${IXB_DEVICE_cudart_FUNCTIONS})
    if(reason STREQUAL "")
      _ixbridge_device_kernel_options(options)
      _ixbridge_device_probe_gemm()
      _ixbridge_device_probe_kernels(${ARGN})
    endif()
    _ixbridge_device_require_chosen("${reason}")
  endif()
  foreach(id IN LISTS ARGN)
    _ixbridge_answer("${reason}${${id}_reason}" ${id})
  endforeach()

  set(memory cuda)
  if(IXBRIDGE_DEVICE_COMPILER STREQUAL "")
    set(memory "${IXBRIDGE_VENDOR_DEVICE}")
  endif()
  _ixbridge_fact(memory device ${memory})
  if(NOT memory STREQUAL IXBRIDGE_VENDOR_DEVICE)
    set(moves "")
  endif()
  set(IXB_device_RUNTIME_DIRS "${device_runtime_dirs}" PARENT_SCOPE)
  set(arch "${device_architectures}")
  set(command "${device_command}")
  foreach(name IN ITEMS memory arch command options libraries features moves)
    string(TOUPPER "IXB_DEVICE_${name}" result)
    set(${result} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()

_ixbridge_probe_device(${IXB_OWN_CANDIDATES})
