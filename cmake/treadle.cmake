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
# which returns a file's text, or an empty view for any other name.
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
endfunction()
