# Two components: "server" is the programs and their data, "client" is the C++ client library.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(data_dir ${CMAKE_INSTALL_DATADIR}/mobmind)

if(MOBMIND_SERVER)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME server)
  install(TARGETS mobmind mobmind-client)
  install(DIRECTORY worlds protocol/schema DESTINATION ${data_dir})
  install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

  # npm builds the inspector, into the same place whichever build folder this is.
  set(inspector ${PROJECT_SOURCE_DIR}/build/share/mobmind/inspector)
  install(DIRECTORY ${inspector} DESTINATION ${data_dir} OPTIONAL)
  install(CODE "
    if(NOT EXISTS \"${inspector}/index.html\")
      message(WARNING \"Installing without the inspector, which scripts/build makes.\")
    endif()")
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME client)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/mobmind)

# Exports mobmind_NAME as mobmind::NAME, without the include folders of this checkout.
function(install_client_target name)
  foreach(property INTERFACE_INCLUDE_DIRECTORIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES)
    get_property(folders TARGET mobmind_${name} PROPERTY ${property})
    list(TRANSFORM folders REPLACE "^.+$" "$<BUILD_INTERFACE:\\0>")
    set_property(TARGET mobmind_${name} PROPERTY ${property} ${folders})
  endforeach()
  set_property(TARGET mobmind_${name} PROPERTY EXPORT_NAME ${name})
  install(TARGETS mobmind_${name} EXPORT mobmind ${ARGN})
endfunction()

install_client_target(client INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install_client_target(wire INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/mobmind/generated)
install(DIRECTORY protocol/cpp/include/mobmind TYPE INCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/protocol/generated
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/mobmind)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libmobmind-dev RENAME copyright)

install(EXPORT mobmind NAMESPACE mobmind:: FILE mobmind-targets.cmake DESTINATION ${config_dir})
set(version_file ${PROJECT_BINARY_DIR}/mobmind-config-version.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)
install(FILES cmake/mobmind-config.cmake ${version_file} DESTINATION ${config_dir})
