find_package(nlohmann_json REQUIRED)
treadle_component(editing treadle_driver nlohmann_json::nlohmann_json)
