# _ixbridge_device_objects(<target> <files> <options>): compiles the sources into the target, with
# the caller's device_* toolchain.
#
# CMake's CUDA language refuses CoreX, and a custom command would be missing from
# compile_commands.json. So the sources are an object library in a folder of its own, in which the
# device compiler stands in the place of the project's. objects/CMakeLists.txt is that folder.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/../watch.cmake")
set_property(GLOBAL PROPERTY _IXBRIDGE_DEVICE_OBJECTS_DIR "${CMAKE_CURRENT_LIST_DIR}/objects")

# Appends to a target's private libraries, whichever signature of target_link_libraries it uses.
function(_ixbridge_link_privately target)
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${ARGN})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "STATIC_LIBRARY")
    string(REPLACE "," "$<COMMA>" items "${ARGN}")
    list(TRANSFORM items REPLACE ".+" "$<LINK_ONLY:\\0>")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${items})
  endif()
endfunction()

# The objects wait for what the target waits for, which may write their sources or headers.
function(_ixbridge_device_order objects target made)
  get_property(earlier TARGET ${target} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  foreach(library IN LISTS libraries)
    if(TARGET "${library}")
      list(APPEND earlier "${library}")
    endif()
  endforeach()

  get_property(headers TARGET ${target} PROPERTY SOURCES)
  list(FILTER headers INCLUDE REGEX "^[^$]*\\.(h|hh|hpp|cuh|inc)$")
  foreach(file IN LISTS headers)
    get_source_file_property(is_generated "${file}" GENERATED)
    if(is_generated)
      list(APPEND made "${file}")
    endif()
  endforeach()
  if(made)
    add_custom_target(${objects}_inputs DEPENDS ${made})
    list(APPEND earlier ${objects}_inputs)
  endif()
  if(earlier)
    add_dependencies(${objects} ${earlier})
  endif()
endfunction()

function(_ixbridge_device_objects target files options)
  set(sources "")
  set(generated_sources "")
  foreach(file IN LISTS files)
    get_filename_component(source "${file}" ABSOLUTE)
    if(NOT EXISTS "${source}")
      get_filename_component(source "${file}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    endif()
    get_source_file_property(is_generated "${source}" GENERATED)
    if(is_generated)
      list(APPEND generated_sources "${source}")
    elseif(NOT EXISTS "${source}" OR IS_DIRECTORY "${source}")
      message(FATAL_ERROR "The device source ${file} of ${target} does not exist, and no earlier "
                          "rule writes it.")
    endif()
    list(APPEND sources "${source}")
  endforeach()

  set(number 1)
  while(TARGET ${target}_kernels${number})
    math(EXPR number "${number} + 1")
  endwhile()
  set(objects ${target}_kernels${number})
  get_property(folder GLOBAL PROPERTY _IXBRIDGE_DEVICE_OBJECTS_DIR)
  add_subdirectory("${folder}" "${CMAKE_CURRENT_BINARY_DIR}/${objects}")
  _ixbridge_device_order(${objects} ${target} "${generated_sources}")
  target_sources(${target} PRIVATE "$<TARGET_OBJECTS:${objects}>")
endfunction()
