find_package(ZLIB REQUIRED)
treadle_test(mcml LIBRARIES treadle_mcml test_support ZLIB::ZLIB)
add_dependencies(mcml_tests treadle)
target_compile_definitions(mcml_tests PRIVATE TREADLE_BINARY="$<TARGET_FILE:treadle>")
