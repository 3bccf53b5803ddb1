treadle_component(driver treadle_lower treadle_interpret treadle_passes)
add_library(treadle::treadle ALIAS treadle_driver)
