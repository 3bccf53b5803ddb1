# Oclgrind acts as a GPU. On PoCL a team has one thread, so without a GPU only these test barriers.
set(run ${CMAKE_CURRENT_SOURCE_DIR}/run.sh)

foreach(program IN ITEMS associative nested packed prefix private resident sums teams transposes)
  treadle_test_entry(oclgrind.${program}
    ${run} $<TARGET_FILE:language_tests> --gtest_filter=Language.${program}/opencl)
  set_tests_properties(oclgrind.${program} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
# Oclgrind 21.10 cannot run the rotations that its optimiser makes, and gives wrong results for
# this file's optimised selections.
set_property(TEST oclgrind.packed APPEND PROPERTY
  ENVIRONMENT OCLGRIND_BUILD_OPTIONS=-cl-opt-disable)

treadle_test_entry(oclgrind.sees_a_race ${run} $<TARGET_FILE:treadle>
  run ${CMAKE_CURRENT_SOURCE_DIR}/broken_promise.tdl collide --device opencl)
set_tests_properties(oclgrind.sees_a_race PROPERTIES
  SKIP_RETURN_CODE 77
  PASS_REGULAR_EXPRESSION "Write-write data race")
