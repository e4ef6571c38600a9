# What is installed. Nothing holds the prefix, so an installed tree may be moved.
#
# The components are `command`, `library`, and two that must be asked for: `pig`, a link by that
# name, and `python`, the module with a copy of the library. pip installs `command` and `python`.
set(bin bin)
set(share share)
if(SKBUILD)
  set(bin ${SKBUILD_SCRIPTS_DIR})
  set(share ${SKBUILD_DATA_DIR}/share)
endif()

add_custom_command(OUTPUT trotter.1 DEPENDS trotter packaging/man-page
                   COMMAND ${PROJECT_SOURCE_DIR}/packaging/man-page $<TARGET_FILE:trotter> trotter.1)
add_custom_target(man-page ALL DEPENDS trotter.1)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME command)
install(TARGETS trotter DESTINATION ${bin})
install(PROGRAMS packaging/trotter-jars DESTINATION ${bin})
install(PROGRAMS scripts/fetch-jars DESTINATION ${share}/trotter)
install(FILES scripts/pig-jars.txt DESTINATION ${share}/trotter)
install(FILES ${PROJECT_BINARY_DIR}/trotter.1 DESTINATION ${share}/man/man1)
install(FILES packaging/completion.bash DESTINATION ${share}/bash-completion/completions RENAME trotter)
install(FILES README.md LICENSE DESTINATION ${share}/doc/trotter)
install(DIRECTORY docs examples DESTINATION ${share}/doc/trotter USE_SOURCE_PERMISSIONS)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(trotter-config-version.cmake COMPATIBILITY SameMinorVersion)
configure_file(packaging/trotter.pc.in trotter.pc @ONLY)
install(TARGETS library EXPORT trotter-config LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(FILES include/trotter.h DESTINATION include)
install(EXPORT trotter-config NAMESPACE trotter:: DESTINATION lib/cmake/trotter)
install(FILES ${PROJECT_BINARY_DIR}/trotter-config-version.cmake DESTINATION lib/cmake/trotter)
install(FILES ${PROJECT_BINARY_DIR}/trotter.pc DESTINATION lib/pkgconfig)

file(CREATE_LINK trotter ${PROJECT_BINARY_DIR}/CMakeFiles/pig SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/CMakeFiles/pig DESTINATION ${bin} COMPONENT pig EXCLUDE_FROM_ALL)

add_library(capsule MODULE python/capsule.c)
target_include_directories(capsule PRIVATE include)
install(TARGETS capsule DESTINATION trotter COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY python/trotter DESTINATION . COMPONENT python EXCLUDE_FROM_ALL
        PATTERN __pycache__ EXCLUDE)
install(PROGRAMS $<TARGET_FILE:library> DESTINATION trotter RENAME libtrotter.so
        COMPONENT python EXCLUDE_FROM_ALL)
