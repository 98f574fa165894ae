# Where this project's files land, and the warnings that they are compiled with.

include(GNUInstallDirs)
include("${IXB_FLOW}/../files.cmake")

if(IXB_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

if(IXB_TOP_LEVEL)
  include("${IXB_FLOW}/reproducible.cmake")
endif()

add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>"
                    "$<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>")
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_C_COMPILER_VERSION VERSION_LESS 11)
  # These versions warn of the fields that a designated initialiser leaves zero on purpose.
  add_compile_options(-Wno-missing-field-initializers)
endif()
if(IXBRIDGE_WERROR)
  add_compile_options(-Werror)
endif()
