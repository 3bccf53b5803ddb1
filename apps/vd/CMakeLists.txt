treadle_component(vd treadle_harness)
