treadle_test(tune LIBRARIES treadle_tune test_support)
add_dependencies(tune_tests treadle)
target_compile_definitions(tune_tests PRIVATE TREADLE_BINARY="$<TARGET_FILE:treadle>")
