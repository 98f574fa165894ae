# What the probes of both makes of device compiler share.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/../../CheckBridgeVariants.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../find/rules.cmake")

# _ixbridge_device_program(<out> <path or name>): where it is; the name itself if it is nowhere.
function(_ixbridge_device_program out name)
  set(found "")
  if(NOT name STREQUAL "" AND NOT IS_ABSOLUTE "${name}")
    get_filename_component(found "${name}" PROGRAM)
  endif()
  if(found STREQUAL "")
    set(found "${name}")
  endif()
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# The host compiler that the user named, or "". As in CMake, the environment's wins.
function(_ixbridge_device_host_compiler out)
  _ixbridge_environment(name CUDAHOSTCXX)
  if(name STREQUAL "")
    set(name "${CMAKE_CUDA_HOST_COMPILER}")
  endif()
  _ixbridge_device_program(compiler "${name}")
  if(NOT compiler STREQUAL "" AND NOT EXISTS "${compiler}")
    message(FATAL_ERROR "CUDAHOSTCXX or CMAKE_CUDA_HOST_COMPILER names no program: ${name}")
  endif()
  set(${out} "${compiler}" PARENT_SCOPE)
endfunction()

# _ixbridge_device_ask(<out> <program> <argument>): what it prints, remembered.
function(_ixbridge_device_ask out program argument)
  _ixbridge_recall(answer "${program} ${argument}")
  if(answer STREQUAL "")
    execute_process(COMMAND "${program}" ${argument} OUTPUT_VARIABLE answer ERROR_QUIET
                    INPUT_FILE /dev/null)
    _ixbridge_remember("${program} ${argument}" "${answer}\n" "${program}")
  endif()
  string(STRIP "${answer}" answer)
  set(${out} "${answer}" PARENT_SCOPE)
endfunction()

# _ixbridge_device_try(<out name> <out reason> <variant arguments>...): the first variant that
# compiles a small kernel.
function(_ixbridge_device_try out_name out_reason)
  check_bridge_variants(
    kernel FIRST QUIET EXTENSION .cu
    CODE "#include <cuda_runtime.h>\n#include <string.h>
__global__ void kernel(int *one) { *one = 1; }" ${ARGN})
  string(REGEX MATCHALL ";VARIANT;[a-z]+" names ";${ARGN}")
  list(FILTER names INCLUDE REGEX "^[a-z]")
  set(reasons "")
  foreach(name IN LISTS names)
    string(APPEND reasons " As ${name}: ${kernel_${name}_REASON}.")
  endforeach()
  set(${out_name} "${kernel}" PARENT_SCOPE)
  set(${out_reason} "cannot compile a kernel.${reasons}" PARENT_SCOPE)
endfunction()

# _ixbridge_device_takes(<out> <command> <flag>...)
function(_ixbridge_device_takes out command)
  _ixbridge_device_try(taken failure COMPILER ${command} VARIANT flags OPTIONS ${ARGN})
  set(${out} "${taken}" PARENT_SCOPE)
endfunction()
