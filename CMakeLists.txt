cmake_minimum_required(VERSION 3.22)
project(treadle VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

# Users' time is spent in generated code, so the default build favours its own compile time.
if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O1)
endif()
# The interpreter defines Treadle's arithmetic, which never fuses a multiply with an add.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)

# Most of a file's time goes on the standard headers, in the compiler and in clang-tidy alike.
option(CMAKE_UNITY_BUILD "Compile the sources of a folder in batches" ON)

include(cmake/sanitize.cmake)
include(cmake/treadle.cmake)
find_package(fmt REQUIRED)

# Each folder depends only on those before it.
foreach(folder base syntax ir check lower interpret analysis passes emit runtime exported driver
    export editing profile observe reports tracing tune)
  add_subdirectory(src/${folder})
endforeach()

foreach(folder src/formats apps src/cli bindings/c bindings/java)
  add_subdirectory(${folder})
endforeach()

option(TREADLE_PYTHON "Build the Python module, which needs nanobind" OFF)
if(TREADLE_PYTHON)
  add_subdirectory(bindings/python)
endif()

option(BUILD_TESTING "Build the tests and the benchmarks" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
