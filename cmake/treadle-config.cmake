# Gives treadle::treadle, the small treadle::runtime that exports need, and these functions.
include(${CMAKE_CURRENT_LIST_DIR}/treadle-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/treadle-code.cmake)

# treadle_add_export(TARGET FOLDER NAME): a library of what `treadle export --to cpp` wrote there.
function(treadle_add_export target folder name)
  add_library(${target} STATIC "${folder}/${name}.cpp")
  treadle_add_code(${target} "${folder}" ${name})
  target_include_directories(${target} PUBLIC "${folder}")
  target_link_libraries(${target} PUBLIC treadle::runtime)
endfunction()

# treadle_add_java_export(TARGET FOLDER NAME): NAME.jar, of what `treadle export --to java` wrote.
function(treadle_add_java_export target folder name)
  find_package(Java 17 REQUIRED COMPONENTS Development)
  file(REAL_PATH "${Java_JAVAC_EXECUTABLE}" javac)
  get_filename_component(headers "${javac}/../../include" ABSOLUTE)
  set(support "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/java")
  if(NOT TARGET treadle_jni)
    add_library(treadle_jni MODULE "${support}/bridge.cpp")
    target_include_directories(treadle_jni PRIVATE "${headers}" "${headers}/linux")
    target_link_libraries(treadle_jni PRIVATE treadle::runtime ${CMAKE_DL_LIBS})
    set_target_properties(treadle_jni PROPERTIES SKIP_BUILD_RPATH ON)
  endif()
  add_library(${target}_code MODULE)
  treadle_add_code(${target}_code "${folder}" ${name})
  target_include_directories(${target}_code PRIVATE
    $<TARGET_PROPERTY:treadle::runtime,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_features(${target}_code PRIVATE cxx_std_20)

  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.java" "${support}/*.java")
  set(contents "${CMAKE_CURRENT_BINARY_DIR}/${target}.contents")
  set(copy ${CMAKE_COMMAND} -E copy)
  add_custom_command(OUTPUT ${name}.jar
    COMMAND ${CMAKE_COMMAND} -E rm -rf "${contents}"
    COMMAND "${javac}" --release 17 -encoding UTF-8 -parameters -d "${contents}" ${sources}
    COMMAND ${copy} $<TARGET_FILE:treadle::runtime> "${contents}/native/libtreadle_runtime.so"
    COMMAND ${copy} $<TARGET_FILE:treadle_jni> "${contents}/native/libtreadle_jni.so"
    COMMAND ${copy} $<TARGET_FILE:${target}_code> "${contents}/native/${name}.code.so"
    COMMAND "${Java_JAR_EXECUTABLE}" --create --file ${name}.jar -C "${contents}" .
    DEPENDS ${sources} treadle::runtime treadle_jni ${target}_code
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${name}.jar)
  add_custom_target(${target}_javadoc
    "${Java_JAVADOC_EXECUTABLE}" -quiet -encoding UTF-8 -Xdoclint:all,-missing -d ${name}-javadoc
      ${sources}
    VERBATIM)
endfunction()

# treadle_add_library(TARGET FILE.tdl [INSTANCES "name<f32>"...]): exports it as part of the build.
function(treadle_add_library target file)
  cmake_parse_arguments(PARSE_ARGV 2 option "" "" INSTANCES)
  get_filename_component(file "${file}" ABSOLUTE)
  get_filename_component(beside "${file}" DIRECTORY)
  get_filename_component(base "${file}" NAME)
  get_filename_component(stem "${file}" NAME_WLE)
  string(MAKE_C_IDENTIFIER "${stem}" name)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.export")
  treadle_code_files(outputs "${folder}" ${name})
  list(TRANSFORM option_INSTANCES PREPEND --instance=)
  file(GLOB imports CONFIGURE_DEPENDS "${beside}/*.tdl" "${beside}/${stem}.tuning.json")
  add_custom_command(OUTPUT ${outputs} "${folder}/${name}.hpp" "${folder}/${name}.cpp"
    COMMAND treadle::command export "./${base}" --to cpp -o "${folder}" ${option_INSTANCES}
    # A file that comes or goes changes this command, and so has the export made again.
    COMMAND ${CMAKE_COMMAND} -E true ${imports}
    WORKING_DIRECTORY "${beside}"
    DEPENDS "${file}" ${imports} treadle::command
    VERBATIM)
  treadle_add_export(${target} "${folder}" ${name})
endfunction()
