treadle_component(base fmt::fmt)
