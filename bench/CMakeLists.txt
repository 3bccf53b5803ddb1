find_package(CLI11 REQUIRED)
add_executable(time_call time_call.cpp ${PROJECT_SOURCE_DIR}/src/cli/invocation.cpp)
target_link_libraries(time_call PRIVATE treadle_harness CLI11::CLI11)
# Its time is all spent in the library, and optimising the option parser is slow.
set_source_files_properties(time_call.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(time_dense time_dense.cpp)
target_link_libraries(time_dense PRIVATE treadle::treadle fmt::fmt)
