# Ends configure with what the planner had to say.

if(NOT IXB_WARNINGS STREQUAL "")
  message(WARNING "${IXB_WARNINGS}")
endif()
message(STATUS "${IXB_SUMMARY}")
if(IXBRIDGE_REQUIRE_DEVICE AND NOT IXB_OFF_CARD STREQUAL "")
  message(FATAL_ERROR "IXBRIDGE_REQUIRE_DEVICE is on, but neither ixformer nor device serves: "
                      "${IXB_OFF_CARD}. The table above says why, and what to do.")
endif()
