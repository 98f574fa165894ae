if(NOT TARGET ixbridge_baseline)
  return()
endif()

ixbridge_pytest(device_build EARLY test_build.py test_subset.py)
ixbridge_pytest(device_nvcc test_nvcc.py)
ixbridge_pytest(device_matrix EARLY test_matrix.py)
ixbridge_pytest(device_gpu test_gpu.py)

if(NOT CMAKE_CXX_COMPILER_LOADED)
  include(CheckLanguage)
  check_language(CXX)
  if(NOT CMAKE_CXX_COMPILER)
    message(STATUS "The device kernels' unit tests are off: there is no C++ compiler.")
    return()
  endif()
  enable_language(CXX)
endif()

set(bridge "${PROJECT_SOURCE_DIR}/bridge")
_ixbridge_glob(kernels "${bridge}" device/*.cu RELATIVE CONFIGURE_DEPENDS)
list(TRANSFORM kernels REPLACE ".+" "#include \"\\0\"\n")
string(REPLACE ";" "" kernels "${kernels}")
file(GENERATE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/kernels.cpp" CONTENT "${kernels}")
_ixbridge_glob(host "${bridge}" host/*.c composed/*.c CONFIGURE_DEPENDS)
list(FILTER host EXCLUDE REGEX "/vector_[a-z]+\\.c$")
foreach(instructions IN ITEMS baseline avx2 avx512)
  if(TARGET ixbridge_${instructions})
    list(APPEND host "$<TARGET_OBJECTS:ixbridge_${instructions}>")
  endif()
endforeach()

add_library(device_under_test STATIC
            compare.c tensors.c "${CMAKE_CURRENT_BINARY_DIR}/kernels.cpp" ${host}
            "${bridge}/device/entries.c" "${bridge}/core/capture.c" "${bridge}/core/error.c"
            "${bridge}/core/scratch.c")
target_include_directories(device_under_test PUBLIC both_makes include "${bridge}"
                                                    "${bridge}/include")
target_compile_definitions(
  device_under_test
  PUBLIC IXB_DEVICE_MAX_GRID_AXIS=64
  PRIVATE IXB_DEVICE_CUINFER IXB_DEVICE_CUBLAS IXB_DEVICE_BF16 IXB_DEVICE_LARGE_PRODUCT=4096
          EMULATION_CUBLAS_11)
target_compile_features(device_under_test PRIVATE cxx_std_14)
target_link_libraries(device_under_test PUBLIC cuda_emulation PkgConfig::CMOCKA m ${CMAKE_DL_LIBS})
target_link_options(device_under_test PUBLIC -rdynamic) # The kernels look one function up by name.
ixbridge_sanitize(device_under_test)
target_compile_options(device_under_test PRIVATE -Wno-unknown-pragmas)

foreach(area IN ITEMS attention costs experts gemm moves prefill recurrent routing rows runtime
                      traffic)
  ixbridge_unit_test(device_${area} SOURCES test_${area}.c LIBRARIES device_under_test)
endforeach()
ixbridge_unit_test(device_banks SOURCES test_banks.cpp LIBRARIES device_under_test)
target_compile_features(device_banks PRIVATE cxx_std_14)
target_compile_options(device_banks PRIVATE -Wno-unknown-pragmas)
