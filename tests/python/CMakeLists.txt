if(NOT TREADLE_PYTHON)
  message(WARNING "The Python module is not built or tested; that needs -DTREADLE_PYTHON=ON")
  return()
endif()
find_package(Python REQUIRED COMPONENTS Interpreter)
treadle_test_entry(python ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/site
  ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
