treadle_test(tracing LIBRARIES treadle_reports treadle_tracing)
add_dependencies(tracing_tests treadle)
target_compile_definitions(tracing_tests PRIVATE TREADLE_BINARY="$<TARGET_FILE:treadle>"
  TREADLE_BUILD_DIR="${PROJECT_BINARY_DIR}")

# An entry for each suite that needs more than g++, so that ctest lists it when it is skipped.
set_property(TEST tracing APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-Mpi.*:Cupti.*:Nvcc.*:Gpu.*)
foreach(suite Mpi Cupti Nvcc Gpu)
  string(TOLOWER tracing.${suite} entry)
  treadle_test_entry(${entry} tracing_tests --gtest_filter=${suite}.*)
  set_tests_properties(${entry} PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
endforeach()

if(TARGET treadle_cupti_headers)
  add_library(mock_cupti SHARED programs/mock_cupti.cc)
  target_link_libraries(mock_cupti PRIVATE treadle_cupti_headers ${CMAKE_DL_LIBS})
  treadle_unsanitized(mock_cupti)
  set_target_properties(mock_cupti PROPERTIES NO_SONAME ON)
  add_dependencies(tracing_tests mock_cupti)
  target_link_libraries(tracing_tests PRIVATE treadle_cupti_headers)
  target_compile_definitions(tracing_tests PRIVATE MOCK_CUPTI="$<TARGET_FILE:mock_cupti>")
endif()
