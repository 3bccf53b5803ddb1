treadle_test(algorithms
  DEVICES ref cpu:avx512 cpu:avx2 cpu:portable opencl cuda
  LIBRARIES test_support)

find_path(FFTW_INCLUDE_DIR fftw3.h)
find_library(FFTW_LIBRARY fftw3)
if(FFTW_INCLUDE_DIR AND FFTW_LIBRARY)
  target_include_directories(algorithms_tests SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(algorithms_tests PRIVATE ${FFTW_LIBRARY})
else()
  message(NOTICE "FFTW (libfftw3-dev) is missing, so the tests that compare `fft` with it are off")
  set_source_files_properties(fft.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
