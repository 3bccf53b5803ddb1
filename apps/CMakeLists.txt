# An application is a folder NAME whose CMakeLists.txt makes the library treadle_NAME, as
# `treadle_component(NAME treadle_harness)` does, and whose code defines
#   std::unique_ptr<treadle::harness::Command> treadle::NAME::make_command();
# It becomes `treadle NAME` with no edit elsewhere.
add_subdirectory(harness)

include(${PROJECT_SOURCE_DIR}/cmake/treadle-code.cmake)
add_executable(precompile precompile.cpp)
target_link_libraries(precompile PRIVATE treadle_export)

# treadle_precompile(NAME [SMALL]): gives treadle_NAME the export `treadle_code_NAME` of NAME.tdl, so
# that the application's users need no compiler. A generic function is exported for f32 and f64.
# SMALL halves the build time, and suits code that seldom gathers; see export/translation.hpp.
function(treadle_precompile name)
  treadle_code_files(outputs ${CMAKE_CURRENT_BINARY_DIR} ${name})
  add_custom_command(OUTPUT ${outputs}
    COMMAND precompile ${name} ${CMAKE_CURRENT_BINARY_DIR} ${ARGN}
    DEPENDS precompile
    VERBATIM)
  treadle_add_code(treadle_${name} ${CMAKE_CURRENT_BINARY_DIR} ${name})
  # There only a processor without AVX2 runs it, and its emulated `fma` is slow to optimise.
  if("SMALL" IN_LIST ARGN AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    set_property(SOURCE ${CMAKE_CURRENT_BINARY_DIR}/${name}.portable.cpp APPEND
      PROPERTY COMPILE_OPTIONS -O1)
  endif()
  # Sanitizers take very long to compile generated code, which `language` tests with guard pages.
  if(TREADLE_SANITIZE)
    set_property(SOURCE ${outputs} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=all)
  endif()
  target_link_libraries(treadle_${name} PRIVATE treadle_exported)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM lists REPLACE "/CMakeLists.txt$" "" OUTPUT_VARIABLE applications)
list(REMOVE_ITEM applications harness)
set(TREADLE_LEAVE_OUT "" CACHE STRING "Applications to build without, with their tests")
list(REMOVE_ITEM applications ${TREADLE_LEAVE_OUT} "")

add_library(treadle_applications STATIC ${CMAKE_CURRENT_BINARY_DIR}/applications.cpp)
target_link_libraries(treadle_applications PUBLIC treadle_harness)
set(declarations "")
set(entries "")
foreach(name IN LISTS applications)
  add_subdirectory(${name})
  # One that lacks a package has said so, and made no library.
  if(NOT TARGET treadle_${name})
    continue()
  endif()
  target_link_libraries(treadle_applications PRIVATE treadle_${name})
  string(APPEND declarations
    "namespace treadle::${name} { std::unique_ptr<harness::Command> make_command(); }\n")
  string(APPEND entries "{\"${name}\", treadle::${name}::make_command}, ")
endforeach()
configure_file(applications.cpp.in applications.cpp @ONLY)
