treadle_component(ir treadle_base)
