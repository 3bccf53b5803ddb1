treadle_component(wallis treadle_harness)
treadle_embed(treadle_wallis wallis_file ../meanshift/astronaut.png)
