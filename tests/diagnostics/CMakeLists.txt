treadle_test(diagnostics SHARDS 2 LIBRARIES test_support)
