treadle_test(several LIBRARIES treadle_observe test_support)
set_property(TEST several APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-*/*)

foreach(device IN ITEMS cpu+cpu cpu+opencl cuda+cpu)
  treadle_test_entry(several.${device} several_tests --gtest_filter=*/${device})
  set_tests_properties(several.${device} PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
endforeach()
# As a GPU would: with copies on streams, and with too little memory.
foreach(device IN ITEMS opencl cuda)
  treadle_test_entry(several.small_${device} several_tests --gtest_filter=SmallMemory.*/${device})
  set_tests_properties(several.small_${device} PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
  set_property(TEST several.small_${device} APPEND PROPERTY
    ENVIRONMENT TREADLE_NO_SHARING=1 TREADLE_DEVICE_MEMORY=4)
endforeach()

# There the loops are shaped for a GPU, and a stray access outside a window is seen.
treadle_test_entry(oclgrind.several ${PROJECT_SOURCE_DIR}/tests/oclgrind/run.sh
  $<TARGET_FILE:several_tests> --gtest_filter=Several.Loops/cpu+opencl)
set_tests_properties(oclgrind.several PROPERTIES SKIP_RETURN_CODE 77)
