# cmake -Dfolder=<folder of a bridge_verify call> -Dsuffixes=-<configuration>... -P renew.cmake
#
# A target is verified when it is linked. So if a library that it loads has changed since, this
# touches a file that the link depends on. The record of a pass lists the libraries, then stamps.

cmake_policy(VERSION 3.16...4.0)
include("${CMAKE_CURRENT_LIST_DIR}/../stamp.cmake")

foreach(suffix IN LISTS suffixes)
  set(record "${folder}/passed${suffix}")
  set(trigger "${folder}/link-again${suffix}")
  set(text "")
  if(EXISTS "${record}" AND EXISTS "${trigger}")
    file(READ "${record}" text)
  endif()
  string(REGEX MATCH "^[^\n]+" libraries "${text}")
  _ixbridge_stamp(stamp ${libraries})
  if(NOT text STREQUAL "${libraries}\n${stamp}")
    file(REMOVE "${record}")
    file(TOUCH "${trigger}")
  endif()
endforeach()
