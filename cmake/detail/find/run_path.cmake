include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/rules.cmake")

# _ixbridge_run_path(<out> <folder>...): the folders as a run path, given the caller's CoreX.
#
# An image is built without the driver that a container's runtime mounts later. DT_RPATH outranks
# LD_LIBRARY_PATH, so only a place here lets that driver win over the SDK's copy.
function(_ixbridge_run_path out)
  set(folders ${ARGN})
  if(CoreX_FOUND AND CoreX_LIBRARY_DIR IN_LIST folders)
    _ixbridge_rule(drivers driver)
    list(TRANSFORM drivers REPLACE "/[^/]*$" "")
    list(FIND folders "${CoreX_LIBRARY_DIR}" place)
    list(INSERT folders ${place} ${drivers})
  endif()
  list(REMOVE_DUPLICATES folders)
  _ixbridge_rule(unwanted no_run_path)
  list(FILTER folders EXCLUDE REGEX "${unwanted}")
  set(${out} "${folders}" PARENT_SCOPE)
endfunction()
