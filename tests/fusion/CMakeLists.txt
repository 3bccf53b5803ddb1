treadle_test(fusion LIBRARIES test_support)
