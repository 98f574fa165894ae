include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/../parse.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../find/remember.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/../load_check.cmake")

# _ixbridge_pybind11_tags(<out>): definitions that put an extension into torch's own registry of
# pybind11 types, whichever compiler builds it.
function(_ixbridge_pybind11_tags out)
  set(question "the pybind11 definitions of ${BridgeTorch_ROOT_DIR}")
  _ixbridge_recall(tags "${question}")
  _ixbridge_load_check_off(why_not_run)
  set(answer_known FALSE)
  if(tags STREQUAL "" AND why_not_run)
    _ixbridge_parse(pybind11-tags "${BridgeTorch_ROOT_DIR}")
  elseif(tags STREQUAL "" AND NOT CMAKE_CROSSCOMPILING)
    _ixbridge_parse(pybind11-tags "${BridgeTorch_ROOT_DIR};${BridgeTorch_PYTHON_EXECUTABLE}")
  endif()
  if(answer_known)
    set(tags "known;${answer_tags}") # An empty answer would not be remembered.
    _ixbridge_remember("${question}" "${tags}" "${BridgeTorch_ROOT_DIR}/lib/libtorch_python.so")
  elseif(tags STREQUAL "")
    message(STATUS "torch cannot be imported here, so ${name} gets the compiler's pybind11 tags. "
                   "It takes tensors, but perhaps no other type of torch's.")
  endif()
  list(REMOVE_ITEM tags known "")
  set(${out} "${tags}" PARENT_SCOPE)
endfunction()
