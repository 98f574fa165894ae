# The code that makes the compiler name a symbol. Its FORM is one of:
#
#   own          we declare it, and take its address
#   header       the address of what the headers declare: a template, a name in an inline namespace
#   member       the address of a member of a class
#   virtual, constructor, destructor   a call, as no address names these
#   scope        no symbol: it compiles if the name's scope is a class

include_guard(GLOBAL)

function(_ixbridge_probe_code out language index)
  _ixbridge_probe_get(${index} NAME TYPE SCOPE LEAF FORM)
  # Of the ways to name a type, __typeof__ gets gcc's most useful errors.
  set(alias ixbridge_type_${index})
  set(typedef "typedef __typeof__(${TYPE}) ${alias};")
  set(pointer "${alias} *ixbridge_probe_${index}")
  if(language STREQUAL "C")
    set(code "${typedef} extern ${alias} ${NAME}; ${pointer} = &${NAME};")
  elseif(FORM STREQUAL "own")
    set(code "${typedef} extern ${alias} ${LEAF}; extern \"C\" { ${pointer} = &::${NAME}; }")
    string(REGEX REPLACE "::([^:]+)" "namespace \\1 { " open "${SCOPE}")
    string(REGEX REPLACE "::[^:]+" " }" close "${SCOPE}")
    set(code "${open}${code}${close}")
  elseif(FORM STREQUAL "header")
    set(code "${typedef} extern \"C\" { ${pointer} = &::${NAME}; }")
  else()
    _ixbridge_probe_class_code(code ${index})
  endif()
  set(${out} "#line 1 \"symbol-${index}\"\n${code}\n" PARENT_SCOPE)
endfunction()

function(_ixbridge_probe_class_code out index)
  _ixbridge_probe_get(${index} NAME TYPE SCOPE LEAF FORM)
  set(parenthesised "\\(([^()]|\\([^()]*\\))*\\)")
  string(REGEX MATCH "(${parenthesised})(([ &]|const|volatile|noexcept)*)$" unused "${TYPE}")
  set(parameters "${CMAKE_MATCH_1}")
  set(qualifiers "${CMAKE_MATCH_3}")
  if(FORM STREQUAL "scope")
    set(code "typedef ${SCOPE} ixbridge_scope_${index};")
  elseif(FORM STREQUAL "member")
    string(CONCAT code "extern \"C\" { auto ixbridge_probe_${index} = "
                  "ixbridge_address< ${SCOPE}, ${TYPE}>(&::${NAME}); }")
  elseif(FORM STREQUAL "destructor")
    set(code "template struct ixbridge_call_delete<${index}, ${SCOPE}>;")
  elseif(FORM STREQUAL "constructor")
    # A call converts its arguments, but a friend must match a constructor exactly.
    string(CONCAT code "struct ixbridge_friend_${index} {"
                  " friend ::${NAME}${parameters}${qualifiers}; };"
                  " template struct ixbridge_call_new<${index}, ${SCOPE}, void${parameters}>;")
  else()
    string(REPLACE "noexcept" "" object "${SCOPE} ${qualifiers}")
    if(NOT qualifiers MATCHES "&")
      string(APPEND object "&")
    endif()
    string(CONCAT code "template <class... A> struct ixbridge_call<${index}, void(A...)> {"
                  " void call() { ixbridge_value< ${object}>().${NAME}(ixbridge_value<A>()...); }};"
                  " template struct ixbridge_call<${index}, void${parameters}>;")
  endif()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# The form for a name whose scope is a class.
function(_ixbridge_probe_class_form out index)
  _ixbridge_probe_get(${index} SCOPE LEAF)
  string(REGEX REPLACE "<.*>$" "" class "${SCOPE}")
  string(REGEX REPLACE ".*::" "" class "${class}")
  set(form member)
  if(LEAF MATCHES "^~")
    set(form destructor)
  elseif(LEAF STREQUAL class)
    set(form constructor)
  endif()
  set(${out} ${form} PARENT_SCOPE)
endfunction()

# The callee among the symbols that a call's assembly names, or "" if the call compiled to nothing.
function(_ixbridge_probe_callee out index assembly)
  _ixbridge_probe_get(${index} LEAF FORM)
  string(REGEX MATCH "\n[^\n]*ixbridge_call[_a-z]*ILi${index}E[^\n]*:.*" body "${assembly}")
  string(FIND "${body}" "\t.size\t" end)
  string(SUBSTRING "${body}" 0 ${end} body)
  string(REGEX MATCHALL "[ \t*]_ZN[A-Za-z0-9_]+" symbols "${body}")
  list(FILTER symbols EXCLUDE REGEX "ixbridge_")
  if(FORM STREQUAL "constructor")
    list(FILTER symbols INCLUDE REGEX "CI?[12]")
  elseif(LEAF MATCHES "^[A-Za-z0-9_]+$")
    list(FILTER symbols INCLUDE REGEX "[0-9]${LEAF}")
  endif()
  string(REGEX MATCH "_Z[^;]+" symbol "${symbols}")
  set(${out} "${symbol}" PARENT_SCOPE)
endfunction()
