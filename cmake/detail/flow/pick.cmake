# Has the planner say what is compiled, by the probes' answers and the user's choices.

function(_ixbridge_forced_facts)
  foreach(op IN LISTS IXB_OPERATORS)
    string(TOUPPER "IXBRIDGE_PROVIDER_${op}" variable)
    set(${variable} "" CACHE STRING "Force a provider for ${op}")
    set_property(CACHE ${variable} PROPERTY STRINGS "" ${IXB_${op}_PROVIDERS})
    mark_as_advanced(${variable})
  endforeach()
  # All of them, so that a misspelt one is refused.
  get_cmake_property(variables VARIABLES)
  list(FILTER variables INCLUDE REGEX "^IXBRIDGE_PROVIDER_")
  foreach(variable IN LISTS variables)
    _ixbridge_fact(setting ${variable} "${${variable}}")
  endforeach()
endfunction()

_ixbridge_forced_facts()
if(NOT CoreX_FOUND AND NOT Ixformer_FOUND)
  _ixbridge_fact(no-card "${IXB_TORCH_CARD_REASON}")
endif()
# ON keeps the meaning that it was released with.
if(IXBRIDGE_REQUIRE_DEVICE MATCHES "^[vV]([0-9]+)$")
  _ixbridge_fact(card-tier v${CMAKE_MATCH_1})
elseif(IXBRIDGE_REQUIRE_DEVICE)
  _ixbridge_fact(card-tier v2)
  string(TOUPPER "${IXBRIDGE_REQUIRE_DEVICE}" IXB_SPELLING)
  if(NOT IXB_SPELLING MATCHES "^(ON|YES|Y|TRUE|1)$")
    message(WARNING "IXBRIDGE_REQUIRE_DEVICE is neither ON nor a tier such as v3, so it asks for "
                    "tier v2 only.")
  endif()
endif()
_ixbridge_plan(ixbridge pick)
