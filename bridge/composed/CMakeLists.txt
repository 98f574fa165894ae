target_sources(ixbridge PRIVATE ${IXB_SOURCES} stages.c)
