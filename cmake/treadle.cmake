# treadle_component(NAME dependencies...): the sources of the calling folder as treadle_NAME.
function(treadle_component name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(treadle_${name} STATIC ${sources})
  target_include_directories(treadle_${name}
    PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(treadle_${name} PUBLIC ${ARGN})
endfunction()

# treadle_embed(TARGET FUNCTION files...): gives TARGET the definition of
#   std::string_view treadle::embedded::FUNCTION(std::string_view file_name);
# which returns a file's bytes, or an empty view for any other name.
function(treadle_embed target function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DOUTPUT=${output} "-DFILES=${ARGN}" -P ${script}
    DEPENDS ${ARGN} ${script}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# treadle_preloaded(NAME EXPORTS symbols... SOURCES files...): a library that `treadle` loads into
# other programs. It lies in ../lib/treadle from the command: in the build tree, a prefix and the
# wheel. It brings its own C++ library and hides it, as the program may have another.
function(treadle_preloaded name)
  cmake_parse_arguments(PARSE_ARGV 1 option "" "" "EXPORTS;SOURCES")
  add_library(${name} MODULE ${option_SOURCES})
  target_include_directories(${name}
    PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  treadle_unsanitized(${name})
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: @option_EXPORTS@; local: *; };\n" @ONLY)
  target_link_options(${name} PRIVATE -static-libstdc++ -Wl,--no-undefined -Wl,-z,nodelete
    -Wl,--version-script=${exports})
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/treadle LINK_DEPENDS ${exports})
  install(TARGETS ${name} DESTINATION lib/treadle)
  install(TARGETS ${name} DESTINATION treadle/lib/treadle COMPONENT python EXCLUDE_FROM_ALL)
endfunction()
