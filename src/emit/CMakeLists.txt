treadle_component(emit treadle_passes)
file(GLOB preludes CONFIGURE_DEPENDS preludes/*)
treadle_embed(treadle_emit prelude ${preludes} ${PROJECT_SOURCE_DIR}/include/treadle/runtime.h)
