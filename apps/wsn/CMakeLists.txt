treadle_component(wsn treadle_harness)
treadle_embed(treadle_wsn wsn_file field.json)
