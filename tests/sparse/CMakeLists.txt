treadle_test(sparse DEVICES ref cpu:avx512 cpu:avx2 cpu:portable opencl cuda
  LIBRARIES treadle_solve test_support)
add_dependencies(sparse_tests treadle)
target_compile_definitions(sparse_tests PRIVATE TREADLE_BINARY="$<TARGET_FILE:treadle>")
treadle_test_entry(sparse.command sparse_tests --gtest_filter=-*/*)

treadle_test_entry(oclgrind.sparse ${PROJECT_SOURCE_DIR}/tests/oclgrind/run.sh
  $<TARGET_FILE:sparse_tests> --gtest_filter=SparseProducts.*/opencl)
set_tests_properties(oclgrind.sparse PROPERTIES SKIP_RETURN_CODE 77)
