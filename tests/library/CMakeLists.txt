treadle_test(library
  DEVICES ref cpu:avx512 cpu:avx2 cpu:portable opencl cuda
  LIBRARIES test_support)

add_executable(make_library_page page/main.cpp)
target_link_libraries(make_library_page PRIVATE treadle_syntax)
set(page_paths ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/docs/library.md)
add_custom_target(library_page COMMAND make_library_page write ${page_paths})
treadle_test_entry(library.page make_library_page check ${page_paths})
