# IXBRIDGE_LOAD_CHECK=OFF is for a machine with no card, such as one that builds an image, where the
# vendor's libraries may crash as they load. The public commands read it in any project, so it is on
# unless it is set.
include_guard(GLOBAL)

# _ixbridge_load_check_off(<out>): the reason to run no vendor code, or "" if it may be run.
function(_ixbridge_load_check_off out)
  if("${IXBRIDGE_LOAD_CHECK}" STREQUAL "" OR IXBRIDGE_LOAD_CHECK)
    set(${out} "" PARENT_SCOPE)
  else()
    set(${out} "IXBRIDGE_LOAD_CHECK is off" PARENT_SCOPE)
  endif()
endfunction()
