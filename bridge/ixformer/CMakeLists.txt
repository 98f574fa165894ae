target_sources(ixbridge_torch PRIVATE ${IXB_SOURCES})
