file(GLOB sources CONFIGURE_DEPENDS programs/*.cpp)
add_library(test_generator STATIC ${sources})
target_include_directories(test_generator PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_generator PUBLIC treadle::treadle)

treadle_test(generator
  DEVICES ref cpu:avx512 cpu:avx2 cpu:portable opencl cuda
  LIBRARIES test_generator test_support)

add_executable(generator_campaign campaign/main.cpp)
target_link_libraries(generator_campaign PRIVATE test_generator)
