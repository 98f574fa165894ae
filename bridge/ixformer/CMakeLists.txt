target_sources(ixbridge_torch PRIVATE ${IXB_SOURCES})
if(IXB_DEVICE_MOVES AND device IN_LIST IXB_PROVIDERS)
  target_compile_definitions(ixbridge_torch PRIVATE IXB_DEVICE_MOVES)
endif()
