treadle_component(base fmt::fmt ${CMAKE_DL_LIBS})
