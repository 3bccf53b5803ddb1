find_package(nlohmann_json REQUIRED)
treadle_component(driver treadle_lower treadle_interpret treadle_emit treadle_runtime
  nlohmann_json::nlohmann_json)
add_library(treadle::treadle ALIAS treadle_driver)
