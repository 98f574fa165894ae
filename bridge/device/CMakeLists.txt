# The picked kernels as one object, made by a custom command: CMake's CUDA language would want a
# working nvcc. One translation unit reads the toolkit's headers once and shares the kernels that
# two operators use.

set(picked "")
set(sources run.cu allocator.cu)
foreach(source IN LISTS IXB_SOURCES)
  get_filename_component(operator "${source}" NAME_WE)
  string(APPEND picked " X(${operator})")
  list(APPEND sources "${operator}.cu")
endforeach()
if(linear.cu IN_LIST sources OR group_gemm.cu IN_LIST sources)
  list(APPEND sources gemm_kernels.cu gemm_library.cu)
endif()
list(JOIN IXB_DEVICE_ARCH " " architectures)
configure_file(picked.h.in device/picked.h @ONLY)

list(TRANSFORM sources REPLACE ".+" "#include \"device/\\0\"\n" OUTPUT_VARIABLE includes)
string(REPLACE ";" "" includes "${includes}")
file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/kernels.cu" CONTENT "${includes}")

# A repointed or downgraded SDK has no newer file, but it changes this one.
_ixbridge_stamp(stamp ${IXB_DEVICE_INPUTS})
file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/toolkit.stamp" CONTENT "${stamp}")

string(TOUPPER "${IXB_DEVICE_FEATURES}" definitions)
list(TRANSFORM definitions PREPEND -DIXB_DEVICE_)
list(TRANSFORM IXB_DEVICE_INCLUDES PREPEND -I OUTPUT_VARIABLE include_flags)

# Make takes no DEPFILE before CMake 3.20, so the object depends on every header that it may read.
file(GLOB headers CONFIGURE_DEPENDS *.cuh *.h ../core/*.h ../include/*.h)
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
set(generated kernels.cu toolkit.stamp device/picked.h)
list(TRANSFORM generated PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")

# The relative names keep the build folder out of the object.
add_custom_command(
  OUTPUT kernels.o
  COMMAND ${IXB_DEVICE_COMMAND} ${definitions} ${include_flags} -I. -c kernels.cu -o kernels.o
  DEPENDS ${sources} ${headers} ${generated}
  COMMENT "Building the device kernels for ${architectures}"
  VERBATIM)

add_library(ixbridge_device STATIC entries.c "${CMAKE_CURRENT_BINARY_DIR}/kernels.o")
set_target_properties(ixbridge_device PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                 C_VISIBILITY_PRESET hidden)
target_include_directories(ixbridge_device PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ixbridge_device PRIVATE ixbridge_internal ${IXB_DEVICE_LIBRARIES} -pthread m)
target_link_libraries(ixbridge PRIVATE ixbridge_device)
