find_package(nlohmann_json REQUIRED)
treadle_component(profile treadle_base nlohmann_json::nlohmann_json)
