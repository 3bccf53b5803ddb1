treadle_component(mcml treadle_harness)
treadle_embed(treadle_mcml mcml_file skin.mci)
treadle_precompile(mcml)
