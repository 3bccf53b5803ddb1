treadle_component(driver treadle_lower treadle_interpret treadle_emit treadle_runtime)
add_library(treadle::treadle ALIAS treadle_driver)
