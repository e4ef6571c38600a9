# Finds the system's libraries, and names all that are missing at once. `make` installs them first,
# but pip cannot.
set(missing "")

find_package(Threads REQUIRED)
foreach(package BZip2 dragonbox PkgConfig)
  find_package(${package} QUIET)
  if(NOT ${package}_FOUND)
    list(APPEND missing ${package})
  endif()
endforeach()

foreach(header fast_float/fast_float.h simde/x86/sse4.1.h snappy-c.h xxhash.h)
  string(MAKE_C_IDENTIFIER "folder_of_${header}" folder)
  find_path(${folder} ${header})
  if(NOT ${folder})
    list(APPEND missing ${header})
  endif()
endforeach()

macro(find_modules group)
  if(PkgConfig_FOUND)
    pkg_check_modules(${group} QUIET IMPORTED_TARGET ${ARGN})
    if(NOT ${group}_FOUND)
      foreach(module ${ARGN})
        pkg_check_modules(only_${module} QUIET ${module})
        if(NOT only_${module}_FOUND)
          list(APPEND missing ${module})
        endif()
      endforeach()
    endif()
  endif()
endmacro()
find_modules(LIBRARIES glib-2.0 gmp libisal liblz4 libpcre2-8 libzstd yajl zlib)
find_modules(OPENED_ON_USE icu-uc libbrotlidec libcurl libedit libxml-2.0 nettle) # headers only
find_modules(ZIP libzip) # the same

if(missing)
  file(STRINGS scripts/packages.txt packages REGEX "^build ")
  list(TRANSFORM packages REPLACE "^build " "")
  list(JOIN packages " " packages)
  list(JOIN missing ", " missing)
  message(FATAL_ERROR "Trotter is built from source, and this system lacks: ${missing}.\n"
                      "On Debian or Ubuntu, run this and then try again:\n"
                      "  sudo apt-get install ${packages}\n")
endif()
