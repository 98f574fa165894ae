# Ends configure with what the planner had to say, and with the IXBRIDGE_REQUIRE_* checks.

if(IXBRIDGE_BRIDGE)
  if(NOT IXB_WARNINGS STREQUAL "")
    message(WARNING "${IXB_WARNINGS}")
  endif()
  message(STATUS "${IXB_SUMMARY}")
endif()

# pip hides a warning, and nobody reads the log of an image's build. So there it is an error.
if(NOT "${IXB_DEVICE_NO_ARCHITECTURE}" STREQUAL "")
  set(IXB_SEVERITY WARNING)
  set(IXB_SETTING -D)
  if(SKBUILD)
    set(IXB_SETTING --config-settings=cmake.define.)
  endif()
  if(SKBUILD OR NOT IXBRIDGE_LOAD_CHECK)
    set(IXB_SEVERITY FATAL_ERROR)
  endif()
  message(${IXB_SEVERITY} "The device kernels cannot be built, so what ixformer lacks would run on "
          "PyTorch's slower operators. ${IXB_DEVICE_NO_ARCHITECTURE} For example:\n"
          "  ${IXB_SETTING}IXBRIDGE_ARCH=ivcore10\nOr, to do without them:\n"
          "  ${IXB_SETTING}IXBRIDGE_DEVICE=OFF\n")
endif()

if(IXBRIDGE_REQUIRE_COREX AND NOT CoreX_FOUND)
  message(FATAL_ERROR "IXBRIDGE_REQUIRE_COREX is on, but CoreX was not found. ${CoreX_REASON}")
elseif(IXBRIDGE_REQUIRE_PYTHON AND NOT TARGET ixbridge_python)
  message(FATAL_ERROR "IXBRIDGE_REQUIRE_PYTHON is on, but the module cannot be built. It needs "
                      "torch, and the headers of its Python. ${IXB_MODULE_REASON}")
elseif(IXBRIDGE_REQUIRE_DEVICE AND NOT "${IXB_OFF_CARD}" STREQUAL "")
  message(FATAL_ERROR "IXBRIDGE_REQUIRE_DEVICE is on, but neither ixformer nor device serves: "
                      "${IXB_OFF_CARD}. The table above says why, and what to do.")
endif()
