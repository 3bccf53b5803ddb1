treadle_component(reports treadle_profile)
file(GLOB page_parts CONFIGURE_DEPENDS page/*)
treadle_embed(treadle_reports page_part ${page_parts})
