# For FetchContent and add_subdirectory(); see docs/build.md. The Makefile is schedc's one build
# system: this runs it with the host's compiler, whatever the enclosing project is compiled for.
cmake_minimum_required(VERSION 3.20)
project(schedc LANGUAGES C)

include(packaging/cmake/schedc-functions.cmake)

set(host_build "${CMAKE_CURRENT_BINARY_DIR}/host")
_schedc_add_targets("${host_build}/schedc" "${CMAKE_CURRENT_SOURCE_DIR}/runtime")
if(SCHEDC_EXECUTABLE)
  return()
endif()

if(host_build MATCHES " ")
  message(FATAL_ERROR "make cannot build schedc in '${host_build}', which holds a space. "
                      "Choose another build folder, or set SCHEDC_EXECUTABLE.")
endif()

set(SCHEDC_HOST_CC cc CACHE STRING "The C compiler that builds schedc itself")
set(SCHEDC_HOST_CFLAGS -O2 CACHE STRING "Its flags")
find_program(SCHEDC_MAKE NAMES gmake make REQUIRED NO_CMAKE_FIND_ROOT_PATH)

set(jobs "$ENV{CMAKE_BUILD_PARALLEL_LEVEL}")
if(NOT jobs)
  cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
endif()

# An outer make, or a cross toolchain's set-up script, leaves these in the environment.
set(foreign MAKEFLAGS MFLAGS MAKELEVEL)
if(CMAKE_CROSSCOMPILING)
  list(APPEND foreign AR CPPFLAGS LDFLAGS PKG_CONFIG PKG_CONFIG_LIBDIR PKG_CONFIG_PATH
                      PKG_CONFIG_SYSROOT_DIR)
endif()
list(TRANSFORM foreign PREPEND --unset=)

add_custom_target(schedc_host ALL
  COMMAND "${CMAKE_COMMAND}" -E env ${foreign} "${SCHEDC_MAKE}" --silent -j${jobs}
          "BUILD=${host_build}" "CC=${SCHEDC_HOST_CC}" "CFLAGS=${SCHEDC_HOST_CFLAGS}"
          "${host_build}/schedc"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${host_build}/schedc"
  COMMENT "Building schedc for the host"
  VERBATIM)
add_dependencies(schedc::schedc schedc_host)
