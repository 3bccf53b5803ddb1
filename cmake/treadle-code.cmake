# treadle_add_code(TARGET FOLDER NAME): adds the kernels of an export, for each kind of device.
function(treadle_add_code target folder name)
  # Treadle's arithmetic wraps, and fuses only where it is told to.
  set(rules -O2 -w -Wno-psabi -fwrapv -fno-fast-math -ffp-contract=off -fno-math-errno
    -fno-trapping-math -fno-stack-protector)
  set(avx512 -march=x86-64-v4 -mtune=icelake-server -mprefer-vector-width=512)
  set(avx2 -march=x86-64-v3 -mprefer-vector-width=256)
  treadle_code_files(sources "${folder}" ${name})
  if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    list(FILTER sources EXCLUDE REGEX "[.]avx[0-9]+[.]cpp$")
  endif()
  foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*[.]([a-z0-9_]+)[.]cpp$" "\\1" kind "${source}")
    set_property(SOURCE "${source}" PROPERTY COMPILE_OPTIONS ${rules} ${${kind}})
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endfunction()

# Sets VARIABLE to the files that every export has.
function(treadle_code_files variable folder name)
  set(files avx512 avx2 portable cuda opencl_gpu opencl_cpu code)
  list(TRANSFORM files PREPEND "${folder}/${name}.")
  list(TRANSFORM files APPEND .cpp)
  set(${variable} ${files} PARENT_SCOPE)
endfunction()
