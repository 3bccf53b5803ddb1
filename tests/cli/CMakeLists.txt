treadle_test(cli LIBRARIES treadle_harness)
add_dependencies(cli_tests treadle)
target_compile_definitions(cli_tests PRIVATE TREADLE_BINARY="$<TARGET_FILE:treadle>")
