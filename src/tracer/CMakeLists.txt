treadle_preloaded(treadle_tracer EXPORTS treadle_tracer_1 InitializeInjection
  SOURCES journal.cpp threads.cpp)
target_compile_definitions(treadle_tracer PRIVATE TREADLE_NO_NVTX)
target_compile_options(treadle_tracer PRIVATE -O2)
target_link_libraries(treadle_tracer PRIVATE ${CMAKE_DL_LIBS})

# Only the headers and the library's folder: it is opened at run time.
find_program(TREADLE_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
  PATH_SUFFIXES bin)
get_filename_component(toolkit ${TREADLE_NVCC} REALPATH)
get_filename_component(toolkit ${toolkit}/../.. ABSOLUTE)
set(places ${toolkit} ${toolkit}/extras/CUPTI)
find_path(TREADLE_CUDA_HEADERS cuda.h HINTS ${places} PATH_SUFFIXES include)
find_path(TREADLE_CUPTI_HEADERS cupti_activity.h HINTS ${places} PATH_SUFFIXES include)
find_library(TREADLE_CUPTI_LIBRARY cupti HINTS ${places} PATH_SUFFIXES lib64 lib)

include(CheckTypeSize)
include(CMakePushCheckState)
if(TREADLE_CUDA_HEADERS AND TREADLE_CUPTI_HEADERS)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_INCLUDES ${TREADLE_CUPTI_HEADERS} ${TREADLE_CUDA_HEADERS})
  set(CMAKE_EXTRA_INCLUDE_FILES cupti_activity.h)
  check_type_size(CUpti_ActivityKernel9 CUPTI_12 LANGUAGE CXX)
  cmake_pop_check_state()
endif()

option(TREADLE_WITH_CUPTI "Let `treadle profile` follow CUDA programs, if CUPTI is found" ON)
if(TREADLE_WITH_CUPTI AND HAVE_CUPTI_12)
  add_library(treadle_cupti_headers INTERFACE)
  target_include_directories(treadle_cupti_headers SYSTEM
    INTERFACE ${TREADLE_CUPTI_HEADERS} ${TREADLE_CUDA_HEADERS})
  get_filename_component(folder ${TREADLE_CUPTI_LIBRARY} DIRECTORY)
  target_sources(treadle_tracer PRIVATE cuda/activities.cc cuda/cupti.cc cuda/session.cc)
  target_compile_definitions(treadle_tracer PRIVATE TREADLE_CUPTI_FOLDER="${folder}")
  target_link_libraries(treadle_tracer PRIVATE treadle_cupti_headers)
else()
  message(NOTICE "Without CUPTI 12 or later, `treadle profile -- PROGRAM` leaves out GPU work")
  target_sources(treadle_tracer PRIVATE without_cupti.cpp)
endif()
