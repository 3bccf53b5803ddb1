treadle_test(language
  DEVICES ref cpu:avx512 cpu:avx2 cpu:portable opencl cuda
  LIBRARIES test_support)
# For guard_pages.cpp.
target_link_options(language_tests PRIVATE LINKER:--wrap=posix_memalign,--wrap=free)
# For foreign.cpp.
add_library(test_provider MODULE provider/routines.cpp)
add_dependencies(language_tests test_provider)
target_compile_definitions(language_tests
  PRIVATE TREADLE_TEST_PROVIDER="$<TARGET_FILE:test_provider>")

add_subdirectory(large)
