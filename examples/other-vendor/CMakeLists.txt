# Probes a BLAS, compiles only the sources that it can serve, and verifies the result.
# It uses ixbridge's modules and tools, and neither the bridge nor torch.
cmake_minimum_required(VERSION 3.16...4.0)
project(tinymath LANGUAGES C)

find_package(ixbridge CONFIG REQUIRED)
include(BridgeSelect)
include(BridgeVerify)

find_library(BLAS_LIBRARY NAMES openblas cblas blas)
add_library(tinymath SHARED)
target_include_directories(tinymath PUBLIC "${PROJECT_SOURCE_DIR}")
bridge_select(tinymath TABLE candidates.txt LANGUAGE C LIBRARIES "${BLAS_LIBRARY}")
set_target_properties(tinymath PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
bridge_verify(tinymath MANIFEST exports.txt)

bridge_verify(tinymath MANIFEST exports.txt INSTALL_DESTINATION lib)
install(TARGETS tinymath DESTINATION lib)

add_executable(demo demo.c)
target_link_libraries(demo PRIVATE tinymath)
