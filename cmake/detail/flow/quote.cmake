# Paths and compilers' messages go to the terminal and into C source as text, whatever they hold.

include_guard(GLOBAL)

# Turns control characters into spaces.
function(_ixbridge_plain_text out text)
  string(ASCII 1 first)
  string(ASCII 31 last)
  string(ASCII 127 delete)
  string(REGEX REPLACE "[${first}-${last}${delete}]" " " text "${text}")
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# A question mark is escaped so that it starts no trigraph.
function(_ixbridge_c_string out text)
  string(REGEX REPLACE "([\\\"?])" "\\\\\\1" text "${text}")
  string(REPLACE "\n" "\\n" text "${text}")
  set(${out} "\"${text}\"" PARENT_SCOPE)
endfunction()
