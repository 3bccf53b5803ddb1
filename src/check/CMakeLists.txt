treadle_component(check treadle_syntax treadle_ir)
file(GLOB library CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/*.tdl
  ${PROJECT_SOURCE_DIR}/apps/*/*.tdl)
treadle_embed(treadle_check library_source ${library})
