if(IXBRIDGE_BRIDGE)
  ixbridge_pytest(stored .)
endif()
