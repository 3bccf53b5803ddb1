# libtreadle with the C and C++ interfaces, the part of it that exports need, and what lets other
# builds find them.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

function(treadle_shared_library target name export_name)
  target_link_libraries(${target} PRIVATE
    -Wl,--whole-archive treadle_base treadle_runtime treadle_exported ${ARGN} -Wl,--no-whole-archive)
  target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(${target} INTERFACE cxx_std_20)
  # Its threads and devices last to the end of the process, so it is never unloaded.
  target_link_options(${target} PRIVATE -Wl,-z,nodelete -Wl,--no-undefined)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} EXPORT_NAME ${export_name} SOVERSION ${PROJECT_VERSION_MAJOR})
  install(TARGETS ${target} EXPORT treadle)
endfunction()

add_library(treadle_shared SHARED treadle.cpp)
treadle_shared_library(treadle_shared treadle treadle treadle_driver)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(treadle_shared_runtime SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
treadle_shared_library(treadle_shared_runtime treadle_runtime runtime)
add_dependencies(treadle_shared treadle_shared_runtime)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/treadle)
set_target_properties(treadle PROPERTIES EXPORT_NAME command)
install(TARGETS treadle EXPORT treadle)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(EXPORT treadle NAMESPACE treadle:: FILE treadle-targets.cmake DESTINATION ${package})
install(FILES ${PROJECT_SOURCE_DIR}/cmake/treadle-config.cmake
  ${PROJECT_SOURCE_DIR}/cmake/treadle-code.cmake DESTINATION ${package})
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
