if(IXB_NEEDS_PYTHON AND NOT BridgeTorch_PYTHON_LIBRARY)
  message(STATUS "The C example is left out: this ixformer needs Python's symbols, and this "
                 "Python has no shared libpython.")
  return()
endif()

add_executable(moe_layer moe_layer.c)
target_link_libraries(moe_layer PRIVATE ixbridge::bridge m)
