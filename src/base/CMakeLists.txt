treadle_component(base fmt::fmt ${CMAKE_DL_LIBS})
# It merges the copies of the threads after every launch that accumulates.
set_source_files_properties(combine.cpp PROPERTIES COMPILE_OPTIONS -O2)
