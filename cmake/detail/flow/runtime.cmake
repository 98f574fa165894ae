# What the picked providers need when the bridge is loaded:
#   IXB_RUNTIME_DIRS        its run path
#   IXB_LINKS_SDK           whether any provider has folders for it, even the system's own
#   IXB_NEEDS_PYTHON        whether a vendor library leaves the interpreter's symbols undefined
#   IXB_MANIFEST, IXB_VERIFY_ARGUMENTS   for bridge_verify()

set(IXB_MANIFEST "${IXB_GENERATED}/ixbridge.exports")
set(IXB_VERIFY_ARGUMENTS PROVIDED ${IXB_PROVIDED})
set(IXB_RUNTIME_DIRS ${IXBRIDGE_RUNTIME_DIRS})
set(IXB_LINKS_SDK FALSE)
set(IXB_NEEDS_PYTHON FALSE)

foreach(IXB_PROVIDER IN LISTS IXB_PROVIDERS)
  if(DEFINED IXB_${IXB_PROVIDER}_RUNTIME_DIRS)
    set(IXB_LINKS_SDK TRUE)
    list(APPEND IXB_RUNTIME_DIRS ${IXB_${IXB_PROVIDER}_RUNTIME_DIRS})
  endif()
  if(IXB_${IXB_PROVIDER}_NEEDS_PYTHON)
    set(IXB_NEEDS_PYTHON TRUE)
  endif()
endforeach()
include("${CMAKE_CURRENT_LIST_DIR}/../find/run_path.cmake")
_ixbridge_run_path(IXB_RUNTIME_DIRS ${IXB_RUNTIME_DIRS})

if(IXB_NEEDS_PYTHON)
  list(APPEND IXB_VERIFY_ARGUMENTS PYTHON "${BridgeTorch_PYTHON_EXECUTABLE}")
endif()
if(device IN_LIST IXB_PROVIDERS AND NOT IXB_DEVICE_ARCH STREQUAL "ptx") # PTX runs on any card.
  list(APPEND IXB_VERIFY_ARGUMENTS ARCH ${IXB_DEVICE_ARCH})
endif()
