treadle_component(harness treadle::treadle treadle_exported treadle_formats treadle_observe
  treadle_reports treadle_tune)
target_include_directories(treadle_harness PUBLIC ${PROJECT_SOURCE_DIR}/apps)
