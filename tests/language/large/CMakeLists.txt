# One entry, so that the devices take turns with the memory.
treadle_test(large_arrays LIBRARIES test_support)
