foreach(folder directives tracer)
  add_subdirectory(../${folder} ${PROJECT_BINARY_DIR}/src/${folder})
endforeach()

treadle_component(tracing treadle_profile treadle_directives)
add_dependencies(treadle_tracing treadle_hook treadle_tracer)
