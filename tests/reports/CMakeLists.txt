treadle_test(reports LIBRARIES treadle_reports test_support)

# An entry of their own, which ctest lists as skipped without a browser.
set_property(TEST reports APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-Browser.*)
treadle_test_entry(reports.browser reports_tests --gtest_filter=Browser.*)
set_tests_properties(reports.browser PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
