# What the picked providers need when the bridge is loaded:
#   IXB_RUNTIME_DIRS        its run path
#   IXB_NEEDS_PYTHON        whether a vendor library leaves the interpreter's symbols undefined
#   IXB_MANIFEST, IXB_VERIFY_ARGUMENTS   for bridge_verify()

set(IXB_MANIFEST "${PROJECT_SOURCE_DIR}/bridge/ixbridge.exports")
set(IXB_VERIFY_ARGUMENTS PROVIDED ${IXB_PROVIDED})
set(IXB_RUNTIME_DIRS ${IXBRIDGE_RUNTIME_DIRS})
set(IXB_NEEDS_PYTHON FALSE)

foreach(IXB_PROVIDER IN LISTS IXB_PROVIDERS)
  list(APPEND IXB_RUNTIME_DIRS ${IXB_${IXB_PROVIDER}_RUNTIME_DIRS})
endforeach()
if(Ixformer_NEEDS_PYTHON AND ixformer IN_LIST IXB_PROVIDERS)
  set(IXB_NEEDS_PYTHON TRUE)
endif()
# An image is built without the driver that a container's runtime mounts later. DT_RPATH outranks
# LD_LIBRARY_PATH, so only a place here lets that driver win over the SDK's copy.
if(CoreX_FOUND AND CoreX_LIBRARY_DIR IN_LIST IXB_RUNTIME_DIRS)
  _ixbridge_rule(IXB_DRIVER_DIRS driver)
  list(TRANSFORM IXB_DRIVER_DIRS REPLACE "/[^/]*$" "")
  list(FIND IXB_RUNTIME_DIRS "${CoreX_LIBRARY_DIR}" IXB_SDK_PLACE)
  list(INSERT IXB_RUNTIME_DIRS ${IXB_SDK_PLACE} ${IXB_DRIVER_DIRS})
endif()
list(REMOVE_DUPLICATES IXB_RUNTIME_DIRS)
list(FILTER IXB_RUNTIME_DIRS EXCLUDE REGEX "^$|^(/usr)?/lib(64)?(/[^/]+-linux-[^/]+)?$")

if(IXB_NEEDS_PYTHON)
  list(APPEND IXB_VERIFY_ARGUMENTS PYTHON "${BridgeTorch_PYTHON_EXECUTABLE}")
endif()
