treadle_component(gpr treadle_harness)
treadle_embed(treadle_gpr gpr_file pipes.in)
