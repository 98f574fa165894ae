if(IXBRIDGE_BRIDGE)
  ixbridge_pytest(docs .)
endif()
