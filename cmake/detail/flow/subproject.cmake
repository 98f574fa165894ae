# Under add_subdirectory() or FetchContent, gives the parent what find_package(ixbridge) would.

set(CMAKE_MODULE_PATH "${CMAKE_MODULE_PATH}" PARENT_SCOPE)
set(ixbridge_MODULE_DIR "${PROJECT_SOURCE_DIR}/cmake" CACHE INTERNAL "ixbridge's CMake modules")
if(IXBRIDGE_BRIDGECHECK)
  include("${ixbridge_MODULE_DIR}/detail/checker.cmake")
  _ixbridge_import_checker(GLOBAL)
endif()
