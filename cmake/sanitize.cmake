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
