# _bridgecheck_embed(<target> <symbol> <file>): compiles the file's text into the target, as the
# string `const char <symbol>[]`.
function(_bridgecheck_embed target symbol file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
  file(GENERATE OUTPUT "${source}"
       CONTENT "extern const char ${symbol}[];\nconst char ${symbol}[] = \"${bytes}\";\n")
  target_sources(${target} PRIVATE "${source}")
endfunction()
