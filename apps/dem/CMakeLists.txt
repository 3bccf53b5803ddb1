treadle_component(dem treadle_harness)
treadle_embed(treadle_dem dem_file collapse.json)
