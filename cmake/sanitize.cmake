# A build for testing, which ends at the first stray access, leak or undefined operation.
option(TREADLE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
if(TREADLE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  # g++ warns falsely of the code that the sanitizers add.
  add_compile_options(${sanitizers} -g1 -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS -w)
  add_link_options(${sanitizers})
endif()

# For a library that is loaded into programs which lack the sanitizers.
function(treadle_unsanitized target)
  if(TREADLE_SANITIZE)
    target_compile_options(${target} PRIVATE -fno-sanitize=all)
    target_link_options(${target} PRIVATE -fno-sanitize=all)
  endif()
endfunction()

function(treadle_sanitized_entry name)
  if(NOT TREADLE_SANITIZE)
    return()
  endif()
  # Tests ask for more memory than there is, and Oclgrind is preloaded.
  set(options allocator_may_return_null=1:verify_asan_link_order=0)
  # Open MPI, PoCL's compiler and Python leak, and so does each refusal by libnetpbm.
  if(name MATCHES "cluster|mpi|opencl|oclgrind|python|opencv|formats|^mcml|large")
    string(APPEND options :detect_leaks=0)
  endif()
  set_property(TEST ${name} APPEND PROPERTY
    ENVIRONMENT ASAN_OPTIONS=${options} UBSAN_OPTIONS=print_stacktrace=1)
  # Python loads the module, and the sanitizer must be there first.
  if(name MATCHES "python|opencv|cluster")
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
      OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT LD_PRELOAD=${runtime}:libstdc++.so.6)
  endif()
  # These link programs of their own with the installed libraries.
  if(name MATCHES "^package")
    set_property(TEST ${name} PROPERTY DISABLED ON)
  endif()
endfunction()
