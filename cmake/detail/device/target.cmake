# What a target gets when one of our commands gives it device code.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/../parse.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../at_end.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../cuda/toolkit.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/finish.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/host_flags.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/language.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/toolchain.cmake")

# Makes the target ready for CUDA sources, with the caller's device_* toolchain. <out> is what the
# sources of this call get besides: its OPTIONS, made fit for CMake.
function(_ixbridge_device_target out target options)
  _ixbridge_parse(device-options "${options}")
  set(options "${answer_flags}")
  if(answer_relocatable) # CMake must know of that, or it leaves out the device link.
    set_property(TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION ON)
  endif()
  # nvcc objects to two standards, so the target gets none if its first call names one.
  _ixbridge_device_standard(standard ${target})
  get_property(lacks_standard TARGET ${target} PROPERTY _IXBRIDGE_LACKS_STANDARD)
  get_property(ready GLOBAL PROPERTY _IXBRIDGE_DEVICE_TARGETS)
  if(NOT answer_names_standard AND lacks_standard)
    list(PREPEND options "${standard}")
  elseif(answer_names_standard AND NOT target IN_LIST ready)
    set_property(TARGET ${target} PROPERTY _IXBRIDGE_LACKS_STANDARD TRUE)
    set(standard "")
  endif()
  set(${out} "${options}" PARENT_SCOPE)
  if(NOT target IN_LIST ready)
    _ixbridge_device_prepare(${target} "${standard}")
  endif()
endfunction()

function(_ixbridge_device_prepare target standard)
  _ixbridge_device_enable_language()
  if(device_kind STREQUAL "corex" AND NOT TARGET CUDA::toolkit)
    _ixbridge_find_once(CoreX)
    _ixbridge_cuda_toolkit_targets(lacking)
  endif()
  set_property(GLOBAL APPEND PROPERTY _IXBRIDGE_DEVICE_TARGETS ${target})
  foreach(name IN ITEMS kind architectures no_architecture runtime include_dir)
    set_property(TARGET ${target} PROPERTY _IXBRIDGE_DEVICE_${name} "${device_${name}}")
  endforeach()
  _ixbridge_at_end(_ixbridge_finish_device_targets)

  _ixbridge_device_definitions_in_host_flags(definitions)
  _ixbridge_cuda_options(options ${device_flags} ${definitions} "${standard}")
  get_property(own TARGET ${target} PROPERTY COMPILE_OPTIONS)
  set_property(TARGET ${target} PROPERTY COMPILE_OPTIONS "${options}" ${own})

  # The target may be older than the language, which reads this from the environment.
  _ixbridge_default_property(${target} CUDA_COMPILER_LAUNCHER "${CMAKE_CUDA_COMPILER_LAUNCHER}")
  _ixbridge_default_property(${target} CUDA_RUNTIME_LIBRARY None)
endfunction()

# The flag for the target's CUDA_STANDARD, or else for C++17, or for C++20 if the target is.
function(_ixbridge_device_standard out target)
  set(asked "$<TARGET_PROPERTY:${target},CUDA_STANDARD>")
  set(features "$<TARGET_PROPERTY:${target},COMPILE_FEATURES>")
  set(levels "${features}$<SEMICOLON>cxx_std_$<TARGET_PROPERTY:${target},CXX_STANDARD>")
  set(default "$<IF:$<BOOL:$<FILTER:${levels},INCLUDE,_std_2>>,20,17>")
  set(${out} "-std=c++$<IF:$<BOOL:${asked}>,${asked},${default}>" PARENT_SCOPE)
endfunction()

# Gives one source of the target its options, and the seed that makes nvcc's object reproducible.
function(_ixbridge_device_source_options target source options)
  if(device_seed)
    get_property(count TARGET ${target} PROPERTY _IXBRIDGE_SEEDS)
    math(EXPR count "0${count} + 1")
    set_property(TARGET ${target} PROPERTY _IXBRIDGE_SEEDS ${count})
    list(APPEND options "${device_seed}${target}_${count}")
  endif()
  set(escaped "")
  foreach(option IN LISTS options)
    if(NOT option MATCHES "\\$<")
      string(REPLACE ">" "$<ANGLE-R>" option "${option}")
    endif()
    list(APPEND escaped "${option}")
  endforeach()
  # A source's properties serve every target of the directory that has it.
  set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_OPTIONS
               "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}>:${escaped}>")
endfunction()
