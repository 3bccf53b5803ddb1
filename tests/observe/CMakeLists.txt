treadle_test(observe DEVICES cpu opencl cuda LIBRARIES test_support treadle_observe)
treadle_test_entry(observe.cadence observe_tests --gtest_filter=Cadence.*)
