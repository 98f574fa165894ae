# Under add_subdirectory() or FetchContent, gives the parent what find_package(ixbridge) would.

set(CMAKE_MODULE_PATH "${CMAKE_MODULE_PATH}" PARENT_SCOPE)
set(ixbridge_MODULE_DIR "${PROJECT_SOURCE_DIR}/cmake" CACHE INTERNAL "ixbridge's CMake modules")
include("${ixbridge_MODULE_DIR}/detail/checker.cmake")

# With nothing to install, the checker that probes need at configure time serves the build too.
if(NOT IXBRIDGE_BRIDGE AND NOT IXBRIDGE_INSTALL AND NOT IXBRIDGE_TESTS)
  set(IXB_MODULES_ONLY TRUE)
endif()
if(IXBRIDGE_BRIDGECHECK)
  _ixbridge_import_checker(GLOBAL)
elseif(IXB_MODULES_ONLY)
  _ixbridge_checker(IXB_CHECKER)
  add_executable(ixbridge::bridgecheck IMPORTED GLOBAL)
  set_target_properties(ixbridge::bridgecheck PROPERTIES IMPORTED_LOCATION "${IXB_CHECKER}")
endif()
