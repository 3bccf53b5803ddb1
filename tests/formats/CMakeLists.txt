treadle_test(formats LIBRARIES treadle_formats treadle_applications)

# The fuzzer calls the readers of every application.
if(TREADLE_LEAVE_OUT)
  set_source_files_properties(fuzz_test.cpp fuzzed_readers.cpp PROPERTIES HEADER_FILE_ONLY ON)
elseif(TARGET treadle_query)
  target_compile_definitions(formats_tests PRIVATE TREADLE_HAS_QUERY)
endif()
