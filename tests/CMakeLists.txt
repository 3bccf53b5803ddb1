find_package(GTest REQUIRED)

# treadle_test_entry(NAME command...): a ctest entry whose cache and tunings are in the build tree.
function(treadle_test_entry name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_property(TEST ${name} PROPERTY TIMEOUT 900)
  # Entries run side by side, so a thread that spun would hold up the one that it waits for.
  set_property(TEST ${name} PROPERTY ENVIRONMENT OMP_WAIT_POLICY=passive
    XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache XDG_DATA_HOME=${PROJECT_BINARY_DIR}/test-data)
  treadle_sanitized_entry(${name})
endfunction()

# treadle_test(NAME [SHARDS count] [DEVICES names...] [LIBRARIES targets...])
#
# Builds the calling folder's sources as NAME_tests, with TREADLE_SOURCE_DIR defined. ctest runs it
# as one entry, or as `count` entries that share the tests out.
#
# With DEVICES, the tests whose names end in /DEVICE (`_` for `:`) get an entry for each device,
# which ctest lists as skipped when the device is missing.
function(treadle_test name)
  cmake_parse_arguments(PARSE_ARGV 1 option "" SHARDS "DEVICES;LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests ${sources})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name}_tests PRIVATE TREADLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_tests
    PRIVATE ${option_LIBRARIES} treadle::treadle GTest::gtest GTest::gtest_main)

  if(option_DEVICES)
    foreach(device IN LISTS option_DEVICES)
      string(REPLACE ":" "_" label ${device})
      treadle_test_entry(${name}.${label} ${name}_tests --gtest_filter=*/${label})
      set_tests_properties(${name}.${label} PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
    endforeach()
  elseif(option_SHARDS)
    math(EXPR last "${option_SHARDS} - 1")
    foreach(shard RANGE ${last})
      treadle_test_entry(${name}.${shard} ${name}_tests)
      set_property(TEST ${name}.${shard} APPEND PROPERTY
        ENVIRONMENT GTEST_TOTAL_SHARDS=${option_SHARDS} GTEST_SHARD_INDEX=${shard})
    endforeach()
  else()
    treadle_test_entry(${name} ${name}_tests)
  endif()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(path IN LISTS folders)
  get_filename_component(folder ${path} DIRECTORY)
  get_filename_component(name ${folder} NAME)
  string(REPLACE sparse solve application ${name})
  if(NOT application IN_LIST TREADLE_LEAVE_OUT)
    add_subdirectory(${folder})
  endif()
endforeach()
