treadle_component(segment treadle_harness)
treadle_embed(treadle_segment segment_file aorta.nrrd)
