# A user's project. It takes ixbridge by the route that ROUTE names, and then uses all of it.
cmake_minimum_required(VERSION 3.16...4.0)
project(consumer LANGUAGES C)

if(ROUTE STREQUAL "subdirectory")
  add_subdirectory("${IXBRIDGE_SOURCE}" ixbridge)
elseif(ROUTE STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(ixbridge GIT_REPOSITORY "${IXBRIDGE_SOURCE}" GIT_TAG v0)
  FetchContent_MakeAvailable(ixbridge)
else()
  find_package(ixbridge ${WANTED_VERSION} CONFIG REQUIRED ${WANTED_COMPONENTS})
endif()

include(BridgeVerify)
include(CheckBridgeSymbols)
include(CheckBridgeVariants)
find_package(CoreX QUIET)
if(NOT CoreX_FOUND AND NOT CoreX_REASON AND NOT CMAKE_DISABLE_FIND_PACKAGE_CoreX)
  message(FATAL_ERROR "FindCoreX did not run.")
endif()

add_library(plugin MODULE plugin.c)
bridge_verify(plugin MANIFEST exports.txt)
add_custom_target(checker_version ALL COMMAND "$<TARGET_FILE:ixbridge::bridgecheck>" --version
                  COMMENT "Asking the checker for its version")

if(TARGET ixbridge::bridge)
  add_executable(moe_layer ../../../examples/moe_layer.c)
  target_link_libraries(moe_layer PRIVATE ixbridge::bridge m)
  target_link_libraries(plugin PRIVATE ixbridge::bridge)
endif()
