treadle_test_entry(package ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR})

# These are built against the installed tree. Here they only get compile commands, for the lint.
add_library(package_consumer OBJECT EXCLUDE_FROM_ALL consumer/threads.cpp)
target_link_libraries(package_consumer PRIVATE treadle::treadle)
