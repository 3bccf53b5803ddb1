treadle_test(language
  DEVICES ref cpu:avx512 cpu:avx2 cpu:portable opencl cuda
  LIBRARIES test_support)
# For guard_pages.cpp.
target_link_options(language_tests PRIVATE LINKER:--wrap=posix_memalign,--wrap=free)

add_subdirectory(large)
