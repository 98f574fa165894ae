# find_package(CoreX [<version>] [COMPONENTS compiler <library>...])
#
# Iluvatar's CoreX SDK. The first folder that is an SDK of the version asked for wins:
#   1. CoreX_ROOT; or CoreX_ROOT, COREX_ROOT, COREX_HOME, COREX_SDK_DIR or COREX_PATH in the
#      environment. If one of these is set, nothing else is tried.
#   2. CMAKE_PREFIX_PATH, then CUDA_HOME and CUDA_PATH in the environment.
#   3. /usr/local/corex, then sw_home/local under /opt and under the home folder.
#   4. The SDK whose ixsmi or clang++ is on PATH.
#   5. Versioned siblings of 3, such as /usr/local/corex-4.4.0, newest first.
#
# Targets:    CoreX::headers, CoreX::cudart, CoreX::cuinfer, CoreX::cublas, CoreX::cuda_driver, ...
# Variables:  CoreX_FOUND _REASON _VERSION _ROOT_DIR _INCLUDE_DIR _LIBRARY_DIR _DRIVER_DIR _COMPILER
#             _ARCHITECTURES _ARCHITECTURES_REASON _<library>_FOUND _<library>_LIBRARY
#
# docs/find-modules.md describes each.

cmake_policy(PUSH)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/detail/find/corex_arch.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/find/corex_search.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/detail/find/link.cmake")

# _ixbridge_corex_library(<out> <component>): its file, or "". A stub is the last choice.
function(_ixbridge_corex_library out component)
  string(REGEX REPLACE "^cuda_driver$" cuda name "${component}")
  set(file "")
  if(NOT CoreX_ROOT_DIR STREQUAL "")
    _ixbridge_first_file(file "${CoreX_LIBRARY_DIR}" "lib${name}.so" "lib${name}.so.*"
                         "stubs/lib${name}.so")
  endif()
  set(${out} "${file}" PARENT_SCOPE)
endfunction()

function(_ixbridge_corex_targets)
  if(NOT TARGET CoreX::headers)
    add_library(CoreX::headers INTERFACE IMPORTED)
    set_property(TARGET CoreX::headers PROPERTY INTERFACE_INCLUDE_DIRECTORIES
                                                "${CoreX_INCLUDE_DIR}")
  endif()
  foreach(component IN LISTS ARGN)
    set(file "${CoreX_${component}_LIBRARY}")
    if(NOT file STREQUAL "" AND NOT TARGET CoreX::${component})
      _ixbridge_watch("${file}")
      add_library(CoreX::${component} INTERFACE IMPORTED)
      _ixbridge_link_file(CoreX::${component} "${file}")
      target_link_libraries(CoreX::${component} INTERFACE CoreX::headers)
    endif()
  endforeach()
endfunction()

function(_ixbridge_find_corex)
  set(results VERSION INCLUDE_DIR LIBRARY_DIR DRIVER_DIR COMPILER ARCHITECTURES)
  foreach(result IN LISTS results)
    set(CoreX_${result} "")
  endforeach()
  _ixbridge_corex_search(CoreX_ROOT_DIR CoreX_REASON)
  set(CoreX_ARCHITECTURES_REASON "${CoreX_REASON}")
  if(NOT CoreX_ROOT_DIR STREQUAL "")
    _ixbridge_corex_version(CoreX_VERSION "${CoreX_ROOT_DIR}")
    _ixbridge_rule_file(header "${CoreX_ROOT_DIR}" headers)
    _ixbridge_rule_file(CoreX_COMPILER "${CoreX_ROOT_DIR}" compiler)
    get_filename_component(CoreX_INCLUDE_DIR "${header}" DIRECTORY)
    _ixbridge_corex_library_dir(CoreX_LIBRARY_DIR "${CoreX_ROOT_DIR}")
    _ixbridge_corex_driver_dir(CoreX_DRIVER_DIR)
    _ixbridge_corex_architectures(CoreX_ARCHITECTURES CoreX_ARCHITECTURES_REASON
                                  "${CoreX_ROOT_DIR}" ${CoreX_DRIVER_DIR} "${CoreX_LIBRARY_DIR}")
    foreach(rule IN ITEMS release_file compiler)
      _ixbridge_rule(file ${rule})
      _ixbridge_watch("${CoreX_ROOT_DIR}/${file}")
    endforeach()
    _ixbridge_watch("${header}" "${CoreX_LIBRARY_DIR}")
  endif()

  set(libraries cudart cuda_driver cuinfer cublas cublasLt cudnn cufft curand cusolver cusparse
                nccl ixml ${CoreX_FIND_COMPONENTS})
  list(REMOVE_ITEM libraries compiler)
  foreach(library IN LISTS libraries)
    _ixbridge_corex_library(CoreX_${library}_LIBRARY ${library})
    _ixbridge_component(CoreX ${library} "${CoreX_${library}_LIBRARY}")
    list(APPEND results ${library}_LIBRARY ${library}_FOUND)
  endforeach()
  _ixbridge_component(CoreX compiler "${CoreX_COMPILER}")

  _ixbridge_conclude(CoreX CoreX_ROOT_DIR)
  if(CoreX_FOUND)
    _ixbridge_corex_targets(${libraries})
  endif()
  foreach(result IN ITEMS FOUND REASON ROOT_DIR ARCHITECTURES_REASON compiler_FOUND ${results})
    set(CoreX_${result} "${CoreX_${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

_ixbridge_find_corex()
cmake_policy(POP)
