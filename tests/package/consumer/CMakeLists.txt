cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

find_package(treadle 0.1 REQUIRED)
add_executable(threads threads.cpp)
target_link_libraries(threads PRIVATE treadle::treadle)

treadle_add_library(shapes shapes.tdl
  INSTANCES "row_sums<i32>" "row_sums<f64>" "least<f32>" "power<count=2>" "power<count=3>")
add_subdirectory(${MCML_EXPORT} mcml)
add_executable(exports exports.cc)
target_link_libraries(exports PRIVATE shapes mcml)
