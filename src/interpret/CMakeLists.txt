treadle_component(interpret treadle_ir)
target_compile_options(treadle_interpret PRIVATE -O2)
