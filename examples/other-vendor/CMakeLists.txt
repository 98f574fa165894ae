# Probes a BLAS, compiles only the sources that it can serve, and verifies the result.
# It uses ixbridge's modules and checker, and neither the bridge nor torch.
cmake_minimum_required(VERSION 3.16...4.0)
project(tinymath LANGUAGES C)

find_package(ixbridge CONFIG REQUIRED)
include(BridgeVerify)
include(CheckBridgeSymbols)

find_library(BLAS_LIBRARY NAMES openblas cblas blas)
check_bridge_symbols(
  LANGUAGE C
  LIBRARIES "${BLAS_LIBRARY}"
  SYMBOL HAVE_DOT cblas_sdot "float(int, const float *, int, const float *, int)"
  SYMBOL HAVE_SUM cblas_ssum "float(int, const float *, int)") # OpenBLAS's own addition

add_library(tinymath SHARED)
target_include_directories(tinymath PUBLIC "${PROJECT_SOURCE_DIR}")
foreach(function dot sum)
  string(TOUPPER "HAVE_${function}" probe)
  if(${probe})
    target_sources(tinymath PRIVATE blas/${function}.c)
    target_link_libraries(tinymath PRIVATE "${${probe}_LIBRARY}")
  else()
    target_sources(tinymath PRIVATE portable/${function}.c)
  endif()
endforeach()
set_target_properties(tinymath PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
bridge_verify(tinymath MANIFEST exports.txt)

bridge_verify(tinymath MANIFEST exports.txt INSTALL_DESTINATION lib)
install(TARGETS tinymath DESTINATION lib)

add_executable(demo demo.c)
target_link_libraries(demo PRIVATE tinymath)
