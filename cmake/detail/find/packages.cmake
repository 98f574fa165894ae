include_guard(GLOBAL)
set_property(GLOBAL PROPERTY _IXBRIDGE_MODULE_DIR "${CMAKE_CURRENT_LIST_DIR}/../..")

# _ixbridge_find_once(<package>): runs one of our Find modules, unless the calling function sees the
# results of an earlier search. It needs nothing of the project's CMAKE_MODULE_PATH.
macro(_ixbridge_find_once package)
  if(NOT DEFINED ${package}_REASON OR (${package}_FOUND AND NOT TARGET ${package}::headers))
    get_property(CMAKE_MODULE_PATH GLOBAL PROPERTY _IXBRIDGE_MODULE_DIR)
    find_package(${package} QUIET MODULE)
  endif()
  if(CMAKE_DISABLE_FIND_PACKAGE_${package})
    set(${package}_REASON "CMAKE_DISABLE_FIND_PACKAGE_${package} is on.")
  endif()
endmacro()
