# Reads the table, and asks of each candidate whether it can be compiled and linked here.
#
# A provider that needs anything has a bridge/<name>/provider.cmake, which answers for the ids in
# IXB_OWN_CANDIDATES. It may set IXB_<name>_LIBRARIES, _RUNTIME_DIRS for the run path, _NEEDS_PYTHON
# and _RECORD, its lines of the build record.

include("${IXB_FLOW}/../planner.cmake")

# The driver is the target host's to supply.
set(IXB_PROVIDED "libcuda.so*")

_ixbridge_begin_plan("${PROJECT_SOURCE_DIR}/bridge/candidates.txt" IXBRIDGE_PROVIDER_)
set(IXB_GENERATED "${PROJECT_BINARY_DIR}/generated")
_ixbridge_fact(build-folder "${CMAKE_BINARY_DIR}")
_ixbridge_fact(generated "${IXB_GENERATED}")
_ixbridge_plan(ixbridge list)
foreach(IXB_ID IN LISTS IXB_CANDIDATES)
  if(NOT EXISTS "${PROJECT_SOURCE_DIR}/bridge/${IXB_${IXB_ID}_SOURCE}")
    message(FATAL_ERROR "candidates.txt lists ${IXB_${IXB_ID}_SOURCE}, which is not in bridge/.")
  endif()
endforeach()
foreach(IXB_PROVIDER IN LISTS IXB_ALL_PROVIDERS)
  _ixbridge_candidates_of(IXB_OWN_CANDIDATES ${IXB_PROVIDER} ${IXB_CANDIDATES})
  include("${PROJECT_SOURCE_DIR}/bridge/${IXB_PROVIDER}/provider.cmake" OPTIONAL)
endforeach()
