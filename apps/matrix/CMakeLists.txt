treadle_component(matrix treadle_harness)
treadle_precompile(matrix SMALL)
