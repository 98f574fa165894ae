# _ixbridge_parse(<question> <text>)
#   Has the checker parse the text, and sets its answer_* variables in the caller's scope.
#   tools/bridgecheck/probe/questions.h lists the questions.

include_guard(GLOBAL)
cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/probe/ask.cmake")

function(_ixbridge_parse question text)
  _ixbridge_begin_request()
  _ixbridge_request(text "${text}")
  _ixbridge_run_request(answer ixbridge ${question})
  include("${answer}")
endfunction()
