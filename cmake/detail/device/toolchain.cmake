# _ixbridge_device_toolchain(): finds the device compiler that IXBRIDGE_DEVICE_COMPILER asks for, or
# that the project has enabled CUDA with, and probes its flags. It enables no language, so its
# failure can be an answer. It sets, in the caller's scope:
#
#   device_reason           empty if a kernel compiles; else why not, and what to do
#   device_kind             corex or nvcc
#   device_command          the compiler and its flags, for probes; with no language standard
#   device_flags            those of them that a target adds to the language's own
#   device_seed             a flag to which each source appends a name of its own; may be empty
#   device_host_compiler    the one that nvcc is to run; may be empty
#   device_architectures    what it compiles for, unless a target names its own
#   device_no_architecture  why there is none, or empty
#   device_toolkit          the prefix of its library targets, as in ${device_toolkit}cudart
#   device_runtime, device_include_dir   the shared runtime and its headers
#   device_runtime_dirs     where its libraries are loaded from
#   device_inputs           the toolkit's files that an object depends on

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/corex.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/host_flags.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/nvcc.cmake")

# Sets `compiler`, which is empty for the SDK's own, and `kind`; or else `reason`.
function(_ixbridge_device_choose)
  _ixbridge_device_program(compiler "${IXBRIDGE_DEVICE_COMPILER}")
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  set(reason "")
  if(NOT compiler STREQUAL "" AND (NOT EXISTS "${compiler}" OR IS_DIRECTORY "${compiler}"))
    set(reason "There is no such program. Give its absolute path, or a name that is on PATH.")
  elseif(CUDA IN_LIST languages)
    _ixbridge_device_follow_project(reason "${compiler}")
    set(compiler "${CMAKE_CUDA_COMPILER}")
  endif()
  get_filename_component(name "${compiler}" NAME)
  set(kind corex)
  if(name MATCHES "nvcc" OR (compiler AND IXBRIDGE_ARCH MATCHES "^(sm_|[0-9])")
     OR (CUDA IN_LIST languages AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA"))
    set(kind nvcc)
  endif()
  foreach(result IN ITEMS compiler kind reason)
    set(${result} "${${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

# A build has one CUDA compiler. <out> is why the one that is enabled cannot serve, or "".
function(_ixbridge_device_follow_project out chosen)
  get_filename_component(enabled "${CMAKE_CUDA_COMPILER}" REALPATH)
  get_filename_component(wanted "${chosen}" REALPATH)
  set(${out} "" PARENT_SCOPE)
  if(NOT chosen STREQUAL "" AND NOT wanted STREQUAL enabled)
    set(${out} "The project has enabled CUDA with ${CMAKE_CUDA_COMPILER}. Name the same one."
        PARENT_SCOPE)
  elseif(chosen STREQUAL "" AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    _ixbridge_find_once(CoreX)
    if(CoreX_FOUND)
      string(CONCAT reason "The project has enabled CUDA with nvcc, yet this host has CoreX. "
                    "For CoreX, configure a new build folder with CoreXToolchain.cmake. For "
                    "NVIDIA's cards, set IXBRIDGE_DEVICE_COMPILER to ${CMAKE_CUDA_COMPILER}.")
      set(${out} "${reason}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

# A compiler's own function sets the results without their prefix, and `host_prefix`, which aims
# the next flag at the host's code alone.
function(_ixbridge_device_toolchain)
  set(results reason kind command flags seed host_compiler architectures no_architecture toolkit
      runtime include_dir runtime_dirs inputs)
  foreach(name IN LISTS results)
    set(${name} "")
  endforeach()
  _ixbridge_device_choose()
  if(reason STREQUAL "" AND kind STREQUAL "nvcc")
    _ixbridge_device_nvcc("${compiler}")
  elseif(reason STREQUAL "")
    _ixbridge_device_corex("${compiler}")
  endif()

  if(reason STREQUAL "")
    _ixbridge_device_hardening(hardening "${command}" "${host_prefix}")
    list(APPEND command ${hardening})
    list(APPEND flags ${hardening})
  endif()
  _ixbridge_device_require_chosen("${reason}")
  foreach(name IN LISTS results)
    set(device_${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()

# A compiler that the user named must work.
function(_ixbridge_device_require_chosen reason)
  if(NOT reason STREQUAL "" AND NOT "${IXBRIDGE_DEVICE_COMPILER}" STREQUAL "")
    message(FATAL_ERROR "IXBRIDGE_DEVICE_COMPILER is '${IXBRIDGE_DEVICE_COMPILER}', which cannot "
                        "be used. ${reason}")
  endif()
endfunction()
