find_package(CLI11 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(treadle ${sources})
target_link_libraries(treadle PRIVATE treadle_applications treadle_editing treadle_export
  treadle_tracing CLI11::CLI11)
# Optimising the option parser doubles the time to compile it, and saves a user nothing.
set_source_files_properties(dispatch.cpp PROPERTIES
  COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS TREADLE_VERSION="${PROJECT_VERSION}")
