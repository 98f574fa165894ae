set(picked "")
set(sources "")
foreach(source IN LISTS IXB_SOURCES)
  get_filename_component(operator "${source}" NAME_WE)
  string(APPEND picked " X(${operator})")
  list(APPEND sources "device/${operator}.cu")
endforeach()
_ixbridge_device_sources_of(sources ${sources})
if(IXB_DEVICE_MOVES AND ixformer IN_LIST IXB_PROVIDERS)
  list(APPEND sources device/moves.cu)
endif()
list(TRANSFORM sources PREPEND ../)
list(JOIN IXB_DEVICE_ARCH " " architectures)
configure_file(picked.h.in device/picked.h @ONLY)
_ixbridge_device_definitions(definitions ${IXB_DEVICE_FEATURES})

# The kernels get the flags that configure probed them with, and none that were meant for C.
add_library(ixbridge_kernels OBJECT)
set_target_properties(
  ixbridge_kernels
  PROPERTIES COMPILE_OPTIONS "" CUDA_STANDARD ${IXB_DEVICE_STANDARD} CUDA_SEPARABLE_COMPILATION OFF
             INTERPROCEDURAL_OPTIMIZATION OFF COMPILE_WARNING_AS_ERROR OFF)
target_compile_definitions(ixbridge_kernels PRIVATE ${definitions})
target_include_directories(ixbridge_kernels PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ixbridge_kernels PRIVATE ixbridge_internal ${IXB_DEVICE_LIBRARIES})
bridge_device_sources(ixbridge_kernels ${sources} OPTIONS ${IXB_DEVICE_OPTIONS})
foreach(config IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER "${config}" config)
  set(CMAKE_CUDA_FLAGS_${config} "")
endforeach()

add_library(ixbridge_device STATIC entries.c)
set_target_properties(ixbridge_device PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                 C_VISIBILITY_PRESET hidden)
target_compile_definitions(ixbridge_device PRIVATE ${definitions})
target_include_directories(ixbridge_device PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ixbridge_device PRIVATE ixbridge_internal ixbridge_kernels -pthread m
                                              ${CMAKE_DL_LIBS})
target_link_libraries(ixbridge PRIVATE ixbridge_device)
