find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# nanobind compiles sources of its own, which are not written for batches.
set(CMAKE_UNITY_BUILD OFF)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE treadle::treadle)
target_compile_definitions(_core PRIVATE TREADLE_VERSION="${PROJECT_VERSION}")
install(TARGETS _core DESTINATION treadle COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS treadle DESTINATION treadle/bin COMPONENT python EXCLUDE_FROM_ALL)

# The package as it can be imported without installing it, with PYTHONPATH=build/site.
set(package ${PROJECT_BINARY_DIR}/site/treadle)
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/treadle treadle/*.py)
foreach(name IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/treadle/${name} ${package}/${name} SYMBOLIC)
endforeach()
