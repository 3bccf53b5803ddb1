treadle_component(volume treadle_harness)
treadle_embed(treadle_volume volume_file stent.nrrd)
