find_package(PNG REQUIRED)
treadle_test(meanshift DEVICES ref cpu:avx512 cpu:avx2 cpu:portable opencl cuda
  LIBRARIES treadle_meanshift test_support PNG::PNG)
add_dependencies(meanshift_tests treadle)
target_compile_definitions(meanshift_tests PRIVATE TREADLE_BINARY="$<TARGET_FILE:treadle>")
treadle_test_entry(meanshift.command meanshift_tests --gtest_filter=-*/*)

if(TREADLE_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  treadle_test_entry(meanshift.opencv ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/site
    ${Python_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(meanshift.opencv PROPERTIES SKIP_REGULAR_EXPRESSION "OpenCV is not installed")
endif()
