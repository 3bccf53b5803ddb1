treadle_test_entry(package ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR})

find_package(Java 17 QUIET COMPONENTS Development)
if(Java_FOUND)
  treadle_test_entry(package.java ${CMAKE_CURRENT_SOURCE_DIR}/java.sh ${PROJECT_BINARY_DIR})
else()
  message(WARNING "The Java export is not tested; that needs a JDK of version 17 or later")
endif()
if(Java_FOUND AND TREADLE_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  treadle_test_entry(package.tutorial ${CMAKE_CURRENT_SOURCE_DIR}/tutorial.sh ${PROJECT_BINARY_DIR}
    ${Python_EXECUTABLE})
endif()

# These are built against the installed tree. Here they only get compile commands, for the lint.
add_library(package_consumer OBJECT EXCLUDE_FROM_ALL consumer/threads.cpp)
target_link_libraries(package_consumer PRIVATE treadle::treadle)
