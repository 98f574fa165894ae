# find_package(BridgeTorch [<version>] [COMPONENTS cuda python])
#
# The torch of Python3_EXECUTABLE, or else of the first Python on PATH. Unlike find_package(Torch)
# it changes no flag, needs no CUDA toolkit and works where `import torch` fails.
#
# Targets:    BridgeTorch::headers, BridgeTorch::torch, BridgeTorch::python
# Variables:  BridgeTorch_FOUND _REASON _VERSION _ROOT_DIR _COREX_VERSION _CXX11_ABI _CXX_STANDARD
#             _HAS_CUDA _INCLUDE_DIRS _LIBRARY_DIRS _PYTHON_EXECUTABLE _PYTHON_VERSION
#             _PYTHON_INCLUDE_DIRS _PYTHON_LIBRARY _PYTHON_EXT_SUFFIX _PYTHON_PATH _PYTHON_REASON
#
# docs/find-modules.md describes each.

cmake_policy(PUSH)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/detail/find/python.cmake")

# _ixbridge_torch_libraries(<out> <report> <name>...): the files of those that this torch has.
function(_ixbridge_torch_libraries out report)
  set(files "")
  foreach(name IN LISTS ARGN)
    _ixbridge_facts(file "${report}" torch_library_${name})
    list(APPEND files ${file})
  endforeach()
  set(${out} "${files}" PARENT_SCOPE)
endfunction()

function(_ixbridge_torch_targets report)
  _ixbridge_torch_libraries(libraries "${report}" torch_cuda torch_cpu c10_cuda c10)
  _ixbridge_torch_libraries(bindings "${report}" torch_python)
  if(NOT TARGET BridgeTorch::headers)
    # Older CMakes refuse a C++ feature in a project that has only C.
    set(standard "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_${BridgeTorch_CXX_STANDARD}>")
    add_library(BridgeTorch::headers INTERFACE IMPORTED)
    set_target_properties(
      BridgeTorch::headers
      PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${BridgeTorch_INCLUDE_DIRS}"
                 INTERFACE_COMPILE_DEFINITIONS "_GLIBCXX_USE_CXX11_ABI=${BridgeTorch_CXX11_ABI}"
                 INTERFACE_COMPILE_FEATURES "${standard}")
    add_library(BridgeTorch::torch INTERFACE IMPORTED)
    target_link_libraries(BridgeTorch::torch INTERFACE BridgeTorch::headers ${libraries})
  endif()
  if(BridgeTorch_python_FOUND AND NOT TARGET BridgeTorch::python)
    add_library(BridgeTorch::python INTERFACE IMPORTED)
    target_link_libraries(BridgeTorch::python INTERFACE ${bindings} BridgeTorch::torch)
    _ixbridge_facts(pybind11 "${report}" torch_pybind11_dir)
    set_property(TARGET BridgeTorch::python PROPERTY INTERFACE_INCLUDE_DIRECTORIES
                                                     ${BridgeTorch_PYTHON_INCLUDE_DIRS} ${pybind11})
  endif()
endfunction()

function(_ixbridge_find_torch)
  _ixbridge_inspect_python(report BridgeTorch_REASON)
  set(results FOUND REASON LIBRARY_DIRS HAS_CUDA cuda_FOUND python_FOUND)
  foreach(pair IN ITEMS VERSION=torch_version ROOT_DIR=torch_root COREX_VERSION=torch_corex
      CXX11_ABI=torch_cxx11_abi CXX_STANDARD=torch_cxx_standard INCLUDE_DIRS=torch_include_dir
      PYTHON_PATH=torch_needs_path PYTHON_EXECUTABLE=python_executable
      PYTHON_VERSION=python_version PYTHON_INCLUDE_DIRS=python_include_dir
      PYTHON_LIBRARY=python_library PYTHON_EXT_SUFFIX=python_ext_suffix
      PYTHON_REASON=torch_bindings_problem)
    string(REGEX MATCH "(.*)=(.*)" pair "${pair}")
    list(APPEND results ${CMAKE_MATCH_1})
    _ixbridge_facts(BridgeTorch_${CMAKE_MATCH_1} "${report}" ${CMAKE_MATCH_2})
  endforeach()
  if(BridgeTorch_REASON STREQUAL "")
    _ixbridge_facts(BridgeTorch_REASON "${report}" torch_problem)
  endif()
  _ixbridge_version_mismatch(mismatch BridgeTorch "${BridgeTorch_VERSION}")
  if(BridgeTorch_REASON STREQUAL "" AND NOT mismatch STREQUAL "")
    set(BridgeTorch_REASON "${BridgeTorch_ROOT_DIR} ${mismatch}.")
  endif()

  _ixbridge_torch_libraries(BridgeTorch_LIBRARY_DIRS "${report}" c10 torch_cpu torch_python)
  list(TRANSFORM BridgeTorch_LIBRARY_DIRS REPLACE "/[^/]*$" "")
  list(REMOVE_DUPLICATES BridgeTorch_LIBRARY_DIRS)
  _ixbridge_torch_libraries(cuda "${report}" c10_cuda)
  set(BridgeTorch_HAS_CUDA FALSE)
  set(BridgeTorch_python_FOUND FALSE)
  if(cuda)
    set(BridgeTorch_HAS_CUDA TRUE)
  endif()
  if(BridgeTorch_REASON STREQUAL "" AND BridgeTorch_PYTHON_REASON STREQUAL "")
    set(BridgeTorch_python_FOUND TRUE)
  endif()
  set(BridgeTorch_cuda_FOUND ${BridgeTorch_HAS_CUDA})

  _ixbridge_conclude(BridgeTorch BridgeTorch_ROOT_DIR)
  if(BridgeTorch_FOUND)
    _ixbridge_torch_targets("${report}")
  endif()
  foreach(result IN LISTS results)
    set(BridgeTorch_${result} "${BridgeTorch_${result}}" PARENT_SCOPE)
  endforeach()
endfunction()

_ixbridge_find_torch()
cmake_policy(POP)
