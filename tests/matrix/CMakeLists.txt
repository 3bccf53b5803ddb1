treadle_test(matrix DEVICES cpu:avx512 cpu:avx2 cpu:portable cuda
  LIBRARIES treadle_matrix test_support)
add_dependencies(matrix_tests treadle)
target_compile_definitions(matrix_tests PRIVATE TREADLE_BINARY="$<TARGET_FILE:treadle>")
treadle_test_entry(matrix.command matrix_tests --gtest_filter=-*/*)
