# One Debian package for each component of install.cmake.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The Mobmind authors" CACHE STRING "The Maintainer of the .deb files")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
# Otherwise the folders would take the builder's umask.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME mobmind)
set(CPACK_DEBIAN_SERVER_PACKAGE_SECTION games)
set(CPACK_DEBIAN_SERVER_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_SERVER_DESCRIPTION
    "The server, the sample client and load tester, the browser inspector and\nthe demo world.")

set(CPACK_DEBIAN_CLIENT_PACKAGE_NAME libmobmind-dev)
set(CPACK_DEBIAN_CLIENT_PACKAGE_SECTION libdevel)
# FlatBuffers' CMake files fail to load unless its compiler is there too.
set(CPACK_DEBIAN_CLIENT_PACKAGE_DEPENDS "flatbuffers-compiler, libflatbuffers-dev, libssl-dev")
set(CPACK_DEBIAN_CLIENT_DESCRIPTION "The C++ client library, with its headers and CMake files.")

include(CPack)
