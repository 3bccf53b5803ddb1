find_package(OpenMP REQUIRED)
# Only the headers: the loader is opened at run time.
find_path(OPENCL_INCLUDE_DIRECTORY CL/cl.h REQUIRED)
treadle_component(runtime treadle_base OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
target_include_directories(treadle_runtime SYSTEM PRIVATE ${OPENCL_INCLUDE_DIRECTORY})
target_compile_options(treadle_runtime PRIVATE -O2)
