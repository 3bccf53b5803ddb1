add_library(treadle_directives STATIC rewrite.cpp statements.cpp tokens.cpp)
target_include_directories(treadle_directives PUBLIC ${PROJECT_SOURCE_DIR}/src)
treadle_unsanitized(treadle_directives)

treadle_preloaded(treadle_hook EXPORTS open open64 SOURCES hook.cpp)
target_link_libraries(treadle_hook PRIVATE treadle_directives)
# Fortified headers, which are Ubuntu's default, define `open` themselves.
target_compile_options(treadle_hook PRIVATE -U_FORTIFY_SOURCE)

# A folder with this header alone, which can go on any include path without hiding another.
set(header ${PROJECT_SOURCE_DIR}/include/treadle/profile.h)
configure_file(${header} ${PROJECT_BINARY_DIR}/lib/treadle/include/treadle/profile.h COPYONLY)
install(FILES ${header} DESTINATION lib/treadle/include/treadle)
install(FILES ${header} DESTINATION treadle/lib/treadle/include/treadle
  COMPONENT python EXCLUDE_FROM_ALL)
