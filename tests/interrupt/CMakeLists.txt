treadle_test(interrupt
  DEVICES ref cpu:avx512 cpu:avx2 cpu:portable opencl cuda
  LIBRARIES test_support)
add_dependencies(interrupt_tests treadle)
target_compile_definitions(interrupt_tests PRIVATE TREADLE_BINARY="$<TARGET_FILE:treadle>")
