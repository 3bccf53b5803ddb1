treadle_test(nvrtc LIBRARIES test_generator test_support)
set_tests_properties(nvrtc PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
