# Paths and compilers' messages go into JSON and C source as text, whatever they hold.

include_guard(GLOBAL)

function(_ixbridge_json_string out text)
  string(REPLACE "\\" "\\\\" text "${text}")
  string(REPLACE "\"" "\\\"" text "${text}")
  string(REPLACE "\n" "\\n" text "${text}")
  string(REPLACE "\t" "\\t" text "${text}")
  _ixbridge_plain_text(text "${text}")
  set(${out} "\"${text}\"" PARENT_SCOPE)
endfunction()

# C's escapes are JSON's, but for trigraphs.
function(_ixbridge_c_string out text)
  _ixbridge_json_string(text "${text}")
  string(REPLACE "?" "\\?" text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Turns control characters into spaces.
function(_ixbridge_plain_text out text)
  string(ASCII 1 first)
  string(ASCII 31 last)
  string(ASCII 127 delete)
  string(REGEX REPLACE "[${first}-${last}${delete}]" " " text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# Leaves the file's time alone if its text is the same, so that nothing is compiled again.
function(_ixbridge_write_file path text)
  set(old "")
  if(EXISTS "${path}")
    file(READ "${path}" old)
  endif()
  if(NOT EXISTS "${path}" OR NOT old STREQUAL text)
    file(WRITE "${path}.new" "${text}")
    file(RENAME "${path}.new" "${path}")
  endif()
endfunction()
