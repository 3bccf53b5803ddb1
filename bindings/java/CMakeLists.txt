# The jar of each export is built with these sources, so Treadle's own build needs no JDK.
file(GLOB sources CONFIGURE_DEPENDS *.java *.cpp)
set(titles Boolean Byte Short Int Long Float Double)
set(sizes 1 1 2 4 8 4 8)
foreach(Title bytes IN ZIP_LISTS titles sizes)
  string(TOLOWER ${Title} primitive)
  string(REPLACE Boolean Byte Buffer ${Title}Buffer)
  configure_file(TypedArray.java.in ${Title}Array.java @ONLY)
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${Title}Array.java)
endforeach()
install(FILES ${sources} DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/treadle/java)

# This only gives the lint a compile command.
find_package(JNI QUIET)
if(JAVA_INCLUDE_PATH)
  add_library(java_bridge OBJECT EXCLUDE_FROM_ALL bridge.cpp)
  target_include_directories(java_bridge SYSTEM PRIVATE ${JAVA_INCLUDE_PATH} ${JAVA_INCLUDE_PATH2})
  target_link_libraries(java_bridge PRIVATE treadle_exported)
endif()
