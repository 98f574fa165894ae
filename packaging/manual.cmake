# Installs the manual with the files that it links to. They keep the layout of the source tree, so
# the same relative links work in both places.

install(FILES README.md CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DOCDIR}" COMPONENT tools)
# Someone who has tried an example leaves its build products in its folder.
install(DIRECTORY docs examples DESTINATION "${CMAKE_INSTALL_DOCDIR}" COMPONENT tools
        REGEX "/(build[^/]*|dist|__pycache__|[.][^/]*)$" EXCLUDE)
