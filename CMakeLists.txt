cmake_minimum_required(VERSION 3.18)
project(trotter VERSION 0.1.0 DESCRIPTION "Pig Latin at native speed" LANGUAGES C CXX)

set(TROTTER_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(TROTTER_WERROR "Treat warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O3 -g1")
set(CMAKE_CXX_FLAGS_RELEASE "-O3 -g1 -DNDEBUG")
set(CMAKE_C_FLAGS_DEBUG "-O1 -g")

add_compile_definitions(_GNU_SOURCE TROTTER_VERSION="${PROJECT_VERSION}")
# Java never fuses a multiplication with an addition, so neither may we.
add_compile_options(-Wall -Wextra -Wshadow -Wno-unused-parameter -Wno-missing-field-initializers
                    -ffp-contract=off -fno-math-errno
                    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options(-march=x86-64-v2)
endif()
if(TROTTER_WERROR)
  add_compile_options(-Werror)
endif()
if(TROTTER_SANITIZE)
  add_compile_options(-fsanitize=${TROTTER_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TROTTER_SANITIZE})
endif()
if(TROTTER_SANITIZE MATCHES fuzzer) # clang counts NULL + 0, as in an empty list; gcc checks the rest
  add_compile_options(-fno-sanitize=pointer-overflow)
endif()
add_link_options(-Wl,--as-needed)

include(packaging/dependencies.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.cc)
list(FILTER sources EXCLUDE REGEX "/src/(cli|library)/[^/]*$")
add_library(engine STATIC ${sources})
# The command and libtrotter share these objects. With hidden symbols, that costs the command nothing.
set_target_properties(engine PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden
                                        CXX_VISIBILITY_PRESET hidden)
target_include_directories(engine PUBLIC src)
target_include_directories(engine SYSTEM PRIVATE ${OPENED_ON_USE_INCLUDE_DIRS})
target_link_libraries(engine PUBLIC PkgConfig::LIBRARIES BZip2::BZip2 Threads::Threads m ${CMAKE_DL_LIBS}
                             PRIVATE dragonbox::dragonbox)

# See src/base/embed.h.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS hosts/* src/external/c/interface.h src/inspect/*.css)
file(GLOB_RECURSE embedding CONFIGURE_DEPENDS src/external/*.c src/inspect/report_page.c)
set_source_files_properties(${embedding} PROPERTIES OBJECT_DEPENDS "${embedded}"
                            COMPILE_DEFINITIONS TROTTER_ROOT="${PROJECT_SOURCE_DIR}")

# Distributions number libzip's versions differently.
get_filename_component(zip_file ${ZIP_LINK_LIBRARIES} REALPATH)
string(REGEX MATCH "libzip\\.so\\.[0-9]+" zip_name ${zip_file})
set_property(SOURCE src/external/jars/archive.c APPEND PROPERTY COMPILE_DEFINITIONS ZIP_LIBRARY="${zip_name}")

file(GLOB command_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(trotter ${command_sources})
target_link_libraries(trotter PRIVATE engine)

# libtrotter. It is never unloaded, since threads of the libraries that it opens may outlive a job.
file(GLOB library_sources CONFIGURE_DEPENDS src/library/*.c)
add_library(library SHARED ${library_sources})
set_target_properties(library PROPERTIES OUTPUT_NAME trotter EXPORT_NAME trotter C_VISIBILITY_PRESET hidden
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(library PRIVATE include)
target_link_libraries(library PRIVATE engine)
target_link_options(library PRIVATE
                    LINKER:-z,nodelete,--version-script=${PROJECT_SOURCE_DIR}/packaging/libtrotter.map)

include(packaging/install.cmake)

# Each file in tests/unit is a program of its own; `make test` builds them.
file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*.c)
add_custom_target(unit-tests)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE engine cmocka)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY unit)
  add_dependencies(unit-tests ${name})
endforeach()

# See tests/fuzz_targets.py. Without libFuzzer it replays files, for `make test`.
add_executable(fuzz EXCLUDE_FROM_ALL tests/fuzz/fuzz.c tests/fuzz/confine.c)
target_link_libraries(fuzz PRIVATE engine seccomp)
foreach(call open stat lstat opendir library_open posix_spawnp shell_run)
  target_link_options(fuzz PRIVATE LINKER:--wrap=${call})
endforeach()
if(TROTTER_SANITIZE MATCHES fuzzer)
  target_compile_definitions(fuzz PRIVATE WITH_LIBFUZZER)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
add_dependencies(unit-tests fuzz)

# See tests/test_faults.py.
add_library(faults MODULE EXCLUDE_FROM_ALL tests/faults/faults.c)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})

# The hosts for other languages are built into the binary.
file(GLOB_RECURSE host_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_SOURCE_DIR}/hosts hosts/*)
list(FILTER host_files EXCLUDE REGEX "README|__pycache__|/\\.")
set(host_lines "")
foreach(path ${host_files})
  string(MAKE_C_IDENTIFIER ${path} name)
  string(APPEND host_lines "HOST_FILE(${name}, \"${path}\")\n")
endforeach()
file(GENERATE OUTPUT host_files.inc CONTENT "${host_lines}")
set_source_files_properties(src/external/host_files.c PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_BINARY_DIR})
