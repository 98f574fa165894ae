if(IXBRIDGE_BRIDGE)
  ixbridge_pytest(card_report .)
endif()
