ixbridge_pytest(vllm EARLY test_plugin.py)

if(NOT TARGET bridge_asan OR NOT TARGET ixbridge_baseline)
  return()
endif()

# The vector loops as they ship, under a product that has the library's BLAS.
set(host "${PROJECT_SOURCE_DIR}/bridge/host")
ixbridge_unit_test(
  test_products
  SOURCES test_products.c products.c ../bridge/host_table.c "${host}/matmul.c"
          "${host}/matmul_blas.c"
  LIBRARIES bridge_asan)
foreach(name IN ITEMS baseline avx2 avx512)
  if(TARGET ixbridge_${name})
    target_sources(test_products PRIVATE "$<TARGET_OBJECTS:ixbridge_${name}>")
  endif()
endforeach()
get_target_property(definitions ixbridge COMPILE_DEFINITIONS)
list(FILTER definitions INCLUDE REGEX "^IXB_HAVE_(CBLAS|AVX512_BF16)$")
target_compile_definitions(test_products PRIVATE ${definitions})
if(IXB_HAVE_CBLAS IN_LIST definitions)
  target_include_directories(test_products SYSTEM PRIVATE "${IXBRIDGE_CBLAS_INCLUDE_DIR}")
  target_link_libraries(test_products PRIVATE "${IXBRIDGE_CBLAS_LIBRARY}")
endif()
