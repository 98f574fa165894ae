include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../find/remember.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../load_check.cmake")

# The tags as an import would tell them, from the registry's name in libtorch_python. A newer
# pybind11 names the registry alike for gcc and clang, and so needs no tags.
function(_ixbridge_read_pybind11_tags out)
  set(registry "^__pybind11_internals_v[0-9]+(_gcc|_clang)(_libstdcpp|_libcpp)(_cxxabi[0-9]+)__$")
  file(STRINGS "${BridgeTorch_ROOT_DIR}/lib/libtorch_python.so" found LIMIT_COUNT 1
       REGEX "${registry}")
  set(answer "\ndone")
  if(found MATCHES "${registry}")
    string(APPEND answer "\nPYBIND11_COMPILER_TYPE=\"${CMAKE_MATCH_1}\""
           "\nPYBIND11_STDLIB=\"${CMAKE_MATCH_2}\"\nPYBIND11_BUILD_ABI=\"${CMAKE_MATCH_3}\"")
  endif()
  set(${out} "${answer}" PARENT_SCOPE)
endfunction()

# _ixbridge_pybind11_tags(<out>): definitions that put an extension into torch's own registry of
# pybind11 types, whichever compiler builds it. An imported torch tells them.
function(_ixbridge_pybind11_tags out)
  set(script [[
import sys
sys.path[:0] = sys.argv[1:]
import torch
for name in "COMPILER_TYPE", "STDLIB", "BUILD_ABI":
    value = getattr(torch._C, "_PYBIND11_" + name, None)
    if value is not None:
        print('\nPYBIND11_%s="%s"' % (name, value))
print("\ndone")
]])
  set(question "the pybind11 tags of ${BridgeTorch_ROOT_DIR}")
  _ixbridge_recall(answer "${question}")
  _ixbridge_load_check_off(why_not_run)
  if(answer STREQUAL "" AND why_not_run)
    _ixbridge_read_pybind11_tags(answer)
  elseif(answer STREQUAL "" AND NOT CMAKE_CROSSCOMPILING)
    get_filename_component(site "${BridgeTorch_ROOT_DIR}" DIRECTORY)
    execute_process(COMMAND "${BridgeTorch_PYTHON_EXECUTABLE}" -B -c "${script}" "${site}"
                    INPUT_FILE /dev/null OUTPUT_VARIABLE answer ERROR_QUIET TIMEOUT 120)
  endif()
  if(answer MATCHES "\ndone")
    _ixbridge_remember("${question}" "${answer}" "${BridgeTorch_ROOT_DIR}/lib/libtorch_python.so")
  else()
    message(STATUS "torch cannot be imported here, so ${name} gets the compiler's pybind11 tags. "
                   "It takes tensors, but perhaps no other type of torch's.")
  endif()
  string(REGEX MATCHALL "PYBIND11_[A-Z_]+=\"[A-Za-z0-9_]*\"" tags "${answer}")
  set(${out} "${tags}" PARENT_SCOPE)
endfunction()
