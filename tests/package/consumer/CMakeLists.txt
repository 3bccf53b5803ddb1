cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

find_package(treadle 0.1 REQUIRED)
add_executable(threads threads.cpp)
target_link_libraries(threads PRIVATE treadle::treadle)
