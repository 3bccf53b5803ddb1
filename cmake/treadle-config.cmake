# Gives treadle::treadle, the small treadle::runtime that exports need, and these two functions.
include(${CMAKE_CURRENT_LIST_DIR}/treadle-targets.cmake)

# treadle_add_export(TARGET FOLDER NAME): a library of what `treadle export` wrote there.
function(treadle_add_export target folder name)
  # Treadle's arithmetic wraps, and fuses only where it is told to.
  set(rules -O2 -w -Wno-psabi -fwrapv -fno-fast-math -ffp-contract=off -fno-math-errno
    -fno-trapping-math)
  set(avx512 -march=x86-64-v4 -mtune=icelake-server -mprefer-vector-width=512)
  set(avx2 -march=x86-64-v3)
  set(kinds portable cuda opencl_gpu opencl_cpu)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    list(APPEND kinds avx512 avx2)
  endif()
  add_library(${target} STATIC "${folder}/${name}.cpp")
  foreach(kind IN LISTS kinds)
    set(source "${folder}/${name}.${kind}.cpp")
    target_sources(${target} PRIVATE "${source}")
    set_property(SOURCE "${source}" PROPERTY COMPILE_OPTIONS ${rules} ${${kind}})
  endforeach()
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PUBLIC "${folder}")
  target_link_libraries(${target} PUBLIC treadle::runtime)
endfunction()

# treadle_add_library(TARGET FILE.tdl [INSTANCES "name<f32>"...]): exports it as part of the build.
function(treadle_add_library target file)
  cmake_parse_arguments(PARSE_ARGV 2 option "" "" INSTANCES)
  get_filename_component(file "${file}" ABSOLUTE)
  get_filename_component(beside "${file}" DIRECTORY)
  get_filename_component(stem "${file}" NAME_WLE)
  string(MAKE_C_IDENTIFIER "${stem}" name)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.export")
  set(outputs hpp cpp avx512.cpp avx2.cpp portable.cpp cuda.cpp opencl_gpu.cpp opencl_cpu.cpp)
  list(TRANSFORM outputs PREPEND "${folder}/${name}.")
  list(TRANSFORM option_INSTANCES PREPEND --instance=)
  file(GLOB imports "${beside}/*.tdl")
  add_custom_command(OUTPUT ${outputs}
    COMMAND treadle::command export "${file}" --to cpp -o "${folder}" ${option_INSTANCES}
    DEPENDS "${file}" ${imports} treadle::command
    VERBATIM)
  treadle_add_export(${target} "${folder}" ${name})
endfunction()
