# bridge_cpack_filter([<regex>...])
#
# Keeps the libraries of CoreX, ixformer and torch out of the automatic Requires of cpack's rpm. The
# vendor's installer and pip put them on a host, so no rpm provides them, and one that required them
# could not be installed. Each <regex> leaves out more. Call it before include(CPack).
#
# A deb needs no filter: cpack asks dpkg-shlibdeps to pass over a library that no package owns.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/detail/find/rules.cmake")

function(bridge_cpack_filter)
  _ixbridge_rule(names unowned_libraries)
  list(JOIN names "|" names)
  string(JOIN "|" filter "^(${names})[.]so" ${ARGN})
  set(CPACK_RPM_SPEC_MORE_DEFINE
      "${CPACK_RPM_SPEC_MORE_DEFINE}\n%define __requires_exclude ${filter}" PARENT_SCOPE)
endfunction()
