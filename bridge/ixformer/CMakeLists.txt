target_sources(ixbridge_torch PRIVATE ${IXB_SOURCES})
target_link_libraries(ixbridge PRIVATE Ixformer::ixformer)
