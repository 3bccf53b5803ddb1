treadle_test(formats LIBRARIES treadle_formats)
