# Writes bridge-report.json. docs/corex-host.md describes its fields.

include("${IXB_FLOW}/quote.cmake")

# _ixbridge_json_fields(<out> <key>=<variable>...): an empty variable gives null.
function(_ixbridge_json_fields out)
  set(fields "")
  set(separator "")
  foreach(pair IN LISTS ARGN)
    string(REGEX MATCH "^(.*)=(.*)$" pair "${pair}")
    set(key ${CMAKE_MATCH_1})
    _ixbridge_json_string(value "${${CMAKE_MATCH_2}}")
    if(value STREQUAL "\"\"")
      set(value null)
    endif()
    string(APPEND fields "${separator}\"${key}\": ${value}")
    set(separator ", ")
  endforeach()
  set(${out} "${fields}" PARENT_SCOPE)
endfunction()

function(_ixbridge_json_words out)
  set(words "")
  set(separator "")
  foreach(word IN LISTS ARGN)
    _ixbridge_json_string(word "${word}")
    string(APPEND words "${separator}${word}")
    set(separator ", ")
  endforeach()
  set(${out} "[${words}]" PARENT_SCOPE)
endfunction()

function(_ixbridge_report_package out package)
  set(found false)
  if(${package}_FOUND)
    set(found true)
  endif()
  _ixbridge_json_fields(fields version=${package}_VERSION root=${package}_ROOT_DIR ${ARGN}
                        reason=${package}_REASON)
  set(${out} "{\"found\": ${found}, ${fields}}" PARENT_SCOPE)
endfunction()

function(_ixbridge_report_host out)
  set(compiler "${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
  _ixbridge_json_fields(build machine=CMAKE_SYSTEM_PROCESSOR compiler=compiler cmake=CMAKE_VERSION
                        vendor_device=IXBRIDGE_VENDOR_DEVICE python=BridgeTorch_PYTHON_EXECUTABLE)
  _ixbridge_json_words(architectures ${IXB_DEVICE_ARCH})
  _ixbridge_report_package(corex CoreX compiler=CoreX_COMPILER)
  _ixbridge_report_package(torch BridgeTorch cxx11_abi=BridgeTorch_CXX11_ABI
                           card_reason=IXB_TORCH_CARD_REASON)
  _ixbridge_report_package(ixformer Ixformer api=Ixformer_API)
  string(CONCAT host "{\n    ${build},\n    \"architectures\": ${architectures},\n"
                "    \"corex\": ${corex},\n    \"torch\": ${torch},\n"
                "    \"ixformer\": ${ixformer}\n  }")
  set(${out} "${host}" PARENT_SCOPE)
endfunction()

function(_ixbridge_report_operator out op)
  _ixbridge_picked_row(id ${op})
  _ixbridge_providers_of(fallbacks ${IXB_${op}_SERVING})
  list(REMOVE_ITEM fallbacks "${IXB_${id}_PROVIDER}")
  set(evidence linked)
  if(IXB_${op}_EVIDENCE)
    set(evidence ${IXB_${op}_EVIDENCE})
  endif()
  _ixbridge_json_fields(picked provider=IXB_${id}_PROVIDER symbol=IXB_${id}_FUNCTION
                        library=IXB_${id}_LIBRARY)
  _ixbridge_json_fields(details mangled=IXB_${id}_MANGLED source=IXB_${id}_SOURCE evidence=evidence
                        forced_by=IXB_${op}_FORCED_BY)
  _ixbridge_json_words(fallbacks ${fallbacks})
  set(rejected "")
  set(separator "")
  foreach(provider IN LISTS IXB_${op}_REJECTED)
    _ixbridge_json_fields(fields provider=provider reason=IXB_${op}_${provider}_REASON)
    string(APPEND rejected "${separator}\n        {${fields}}")
    set(separator ",")
  endforeach()
  _ixbridge_json_words(findings ${IXB_${op}_FINDINGS})
  _ixbridge_json_fields(reading reading=IXB_${op}_READING)
  string(CONCAT entry "\"${op}\": {\n      ${picked},\n      ${details},\n"
                "      ${reading}, \"found_wrong\": ${findings},\n"
                "      \"fallbacks\": ${fallbacks},\n      \"rejected\": [${rejected}]\n    }")
  set(${out} "${entry}" PARENT_SCOPE)
endfunction()

function(_ixbridge_write_report)
  _ixbridge_report_host(host)
  set(ops "")
  set(separator "")
  foreach(op IN LISTS IXB_OPERATORS)
    _ixbridge_report_operator(entry ${op})
    string(APPEND ops "${separator}\n    ${entry}")
    set(separator ",")
  endforeach()
  _ixbridge_json_fields(reused library=IXB_PREBUILT_LIBRARY module=IXB_PREBUILT_MODULE)
  _ixbridge_json_words(notes ${IXB_PREBUILT_NOTES})
  set(built false)
  if(IXB_MODULE_REASON STREQUAL "")
    set(built true)
  endif()
  _ixbridge_json_fields(why_not reason=IXB_MODULE_REASON)
  string(CONCAT report "{\n  \"schema\": 1,\n  \"host\": ${host},\n"
                "  \"python_module\": {\"built\": ${built}, ${why_not}},\n"
                "  \"prebuilt\": {${reused}, \"notes\": ${notes}},\n  \"ops\": {${ops}\n  }\n}\n")
  _ixbridge_write_file("${PROJECT_BINARY_DIR}/bridge-report.json" "${report}")
endfunction()

_ixbridge_write_report()
