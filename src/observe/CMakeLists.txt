treadle_component(observe treadle_driver treadle_profile)
treadle_embed(treadle_observe ceilings_program ${CMAKE_CURRENT_SOURCE_DIR}/ceilings.tdl)
