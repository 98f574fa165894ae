# Make takes the output of a killed tool for up to date. Such an object is empty, an archive has
# only its magic, and a program or library is not executable yet. The next build removes them first.

include("${PROJECT_SOURCE_DIR}/cmake/detail/watch.cmake")

if(CMAKE_GENERATOR MATCHES "Makefiles" AND NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  add_custom_target(ixbridge_half_written
                    COMMAND find . -path ./tests -prune -o -type f
                            "(" -name *.[ao] -size -9c -o "(" -path ./bin/* -o -path ./lib/*.so* ")"
                            ! -perm -u+x ")" -exec rm -f {} + || true
                    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}" VERBATIM)
  _ixbridge_add_guard()
  add_dependencies(ixbridge_guard ixbridge_half_written)
endif()
