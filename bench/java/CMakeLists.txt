# One export in both languages. hosts.py builds it against an installed Treadle.
cmake_minimum_required(VERSION 3.22)
project(comparison CXX)

find_package(treadle REQUIRED)
treadle_add_library(works_cpp works.tdl)
add_executable(compare compare.cc)
target_link_libraries(compare PRIVATE works_cpp)
add_subdirectory(${JAVA_EXPORT} java)
