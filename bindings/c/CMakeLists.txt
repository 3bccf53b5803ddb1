# libtreadle, with the C and the C++ interface, and what lets other builds find it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(treadle_shared SHARED treadle.cpp)
target_link_libraries(treadle_shared PRIVATE
  -Wl,--whole-archive treadle_base treadle_driver -Wl,--no-whole-archive)
target_include_directories(treadle_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(treadle_shared INTERFACE cxx_std_20)
# Its threads and devices last to the end of the process, so it is never unloaded.
target_link_options(treadle_shared PRIVATE -Wl,-z,nodelete -Wl,--no-undefined)
set_target_properties(treadle_shared PROPERTIES
  OUTPUT_NAME treadle EXPORT_NAME treadle SOVERSION ${PROJECT_VERSION_MAJOR})

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/treadle)
install(TARGETS treadle)
install(TARGETS treadle_shared EXPORT treadle)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(EXPORT treadle NAMESPACE treadle:: FILE treadle-config.cmake DESTINATION ${package})
write_basic_package_version_file(treadle-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/treadle-config-version.cmake DESTINATION ${package})

file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT treadle.pc @ONLY CONTENT [[
Name: treadle
Description: One loop for CUDA, OpenCL and SIMD CPUs
Version: @PROJECT_VERSION@
Cflags: -I${pcfiledir}/@headers@
Libs: -L${pcfiledir}/.. -Wl,-rpath,${pcfiledir}/.. -ltreadle
]])
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/treadle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
