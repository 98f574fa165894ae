# The cache variables that steer the build. docs/cmake.md describes each.

set(IXB_TOP_LEVEL OFF)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(IXB_TOP_LEVEL ON)
endif()

option(IXBRIDGE_BRIDGE "Build the bridge; OFF leaves the checker and the CMake modules" ON)
option(IXBRIDGE_DEVICE "Build the project's own kernels, if a device compiler is found" ON)
option(IXBRIDGE_INSTALL "Add install rules; OFF keeps them out of a parent project" ON)
option(IXBRIDGE_LOAD_CHECK "Load what is built; OFF is for a host with no card" ON)
option(IXBRIDGE_PYTHON "Build the Python module, if torch is found" ON)
option(IXBRIDGE_TESTS "Build the tests, if cmocka is found" ${IXB_TOP_LEVEL})
option(IXBRIDGE_WERROR "Treat compiler warnings as errors" OFF)
option(IXBRIDGE_REQUIRE_COREX "Fail unless a CoreX SDK is found" OFF)
option(IXBRIDGE_REQUIRE_PYTHON "Fail unless the Python module is built" OFF)
option(IXBRIDGE_REQUIRE_DEVICE
       "Fail unless ixformer or device serves every operator, or those up to a tier" OFF)

set(IXBRIDGE_ARCH "" CACHE STRING "Device architectures, such as ivcore10")
set(IXBRIDGE_DEVICE_COMPILER "" CACHE STRING "A compiler for the device kernels, not CoreX's")
set(IXBRIDGE_RUNTIME_DIRS "" CACHE STRING "More folders for the run path, such as OpenMPI's")
set(IXBRIDGE_BRIDGECHECK "" CACHE FILEPATH "A ready bridgecheck to use instead of building one")
set(IXBRIDGE_PREBUILT "" CACHE PATH "An earlier build to reuse if it verifies on this host")
set(IXBRIDGE_PROFILE "" CACHE FILEPATH "The result of a trial")
set(IXBRIDGE_VENDOR_DEVICE cuda CACHE STRING "cuda, or cpu for a stand-in vendor library")
set_property(CACHE IXBRIDGE_VENDOR_DEVICE PROPERTY STRINGS cuda cpu)

if(NOT IXBRIDGE_VENDOR_DEVICE MATCHES "^(cuda|cpu)$")
  message(FATAL_ERROR "IXBRIDGE_VENDOR_DEVICE is '${IXBRIDGE_VENDOR_DEVICE}'. "
                      "Set it to cuda for a real card, or to cpu for a stand-in library.")
endif()
