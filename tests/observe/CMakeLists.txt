treadle_test(observe DEVICES cpu opencl cuda LIBRARIES test_support treadle_observe)
