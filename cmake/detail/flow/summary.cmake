# Ends configure with what the planner had to say, and with the IXBRIDGE_REQUIRE_* checks.

if(IXBRIDGE_BRIDGE)
  if(NOT IXB_WARNINGS STREQUAL "")
    message(WARNING "${IXB_WARNINGS}")
  endif()
  message(STATUS "${IXB_SUMMARY}")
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
