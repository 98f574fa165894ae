# _ixbridge_device_toolchain(): finds the device compiler that IXBRIDGE_DEVICE_COMPILER and
# IXBRIDGE_ARCH ask for, and probes its flags. It sets, in the caller's scope:
#
#   device_reason         empty if a kernel compiles; else why not, and what to do
#   device_kind           corex or nvcc
#   device_command        the compiler and its flags, with no language standard
#   device_seed           a flag to which each source appends a name of its own; may be empty
#   device_architectures  what it compiles for
#   device_toolkit        the prefix of its library targets, as in ${device_toolkit}cudart
#   device_runtime_dirs   where those libraries are
#   device_inputs         the toolkit's files that an object depends on

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/corex.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/hardening.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/nvcc.cmake")

# A compiler's own function sets the results without their prefix, and `host_prefix`, which aims
# the next flag at the host's code alone.
function(_ixbridge_device_toolchain)
  set(results reason kind command seed architectures toolkit runtime_dirs inputs)
  foreach(name IN LISTS results)
    set(${name} "")
  endforeach()
  set(chosen "${IXBRIDGE_DEVICE_COMPILER}")
  get_filename_component(chosen_name "${chosen}" NAME)
  set(compiler "${chosen}")
  if(NOT chosen STREQUAL "" AND NOT IS_ABSOLUTE "${chosen}")
    get_filename_component(compiler "${chosen}" PROGRAM)
  endif()

  if(NOT chosen STREQUAL "" AND (NOT EXISTS "${compiler}" OR IS_DIRECTORY "${compiler}"))
    set(reason "There is no such program. Give its absolute path, or a name that is on PATH.")
  elseif(chosen_name MATCHES "nvcc" OR (chosen AND IXBRIDGE_ARCH MATCHES "^(sm_|[0-9])"))
    set(kind nvcc)
    _ixbridge_device_nvcc("${compiler}")
  else()
    set(kind corex)
    _ixbridge_device_corex("${compiler}")
    if(reason STREQUAL "")
      set(reason "${no_architecture}")
    endif()
  endif()

  if(reason STREQUAL "")
    _ixbridge_device_harden(command "${host_prefix}")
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
