include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../find/remember.cmake")

# _ixbridge_pybind11_tags(<out>): definitions that put an extension into torch's own registry of
# pybind11 types, whichever compiler builds it. Only an imported torch tells them.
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
  if(answer STREQUAL "" AND NOT CMAKE_CROSSCOMPILING)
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
