find_package(nlohmann_json REQUIRED)
treadle_component(formats treadle_base nlohmann_json::nlohmann_json)
