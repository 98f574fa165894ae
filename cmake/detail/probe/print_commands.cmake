# Included by the try_compile() project of commands.cmake. Its rules print their words instead of
# running the compiler.

foreach(language C CXX)
  set(compiler "<CMAKE_${language}_COMPILER>")
  set(CMAKE_${language}_COMPILE_OBJECT
      "printf @compile=%s@end ${compiler} <DEFINES> <INCLUDES> <FLAGS>")
  set(CMAKE_${language}_LINK_EXECUTABLE
      "printf @link=%s@end ${compiler} <FLAGS> <LINK_FLAGS> @objects <LINK_LIBRARIES>")
  set(CMAKE_${language}_COMPILER_LAUNCHER "")
  set(CMAKE_${language}_LINKER_LAUNCHER "")
  set(CMAKE_${language}_DEPENDS_USE_COMPILER FALSE)
  set(CMAKE_DEPFILE_FLAGS_${language} "")
endforeach()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
