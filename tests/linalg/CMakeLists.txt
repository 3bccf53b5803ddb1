treadle_test(linalg
  DEVICES ref cpu:avx512 cpu:avx2 cpu:portable opencl cuda
  LIBRARIES test_support)

# The forms for a GPU: the interpreter checks their promises, and Oclgrind their barriers.
set(test_teams $<TARGET_FILE:treadle> test ${CMAKE_CURRENT_SOURCE_DIR}/teams.tdl --device)
treadle_test_entry(linalg.teams.ref ${test_teams} ref)
treadle_test_entry(linalg.teams.oclgrind
  ${PROJECT_SOURCE_DIR}/tests/oclgrind/run.sh ${test_teams} opencl)
set_tests_properties(linalg.teams.oclgrind PROPERTIES SKIP_RETURN_CODE 77)
# Oclgrind refuses a kernel that fits its default, when the program has many with arrays on chip.
set_property(TEST linalg.teams.oclgrind APPEND PROPERTY ENVIRONMENT OCLGRIND_LOCAL_MEM_SIZE=131072)
