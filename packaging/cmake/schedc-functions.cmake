# What find_package(schedc) and FetchContent both give: schedc_generate(), and the targets
# schedc::schedc (the compiler, which runs on the host) and schedc::runtime (built for the target).
if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "schedc needs CMake 3.20 or later")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

set(SCHEDC_EXECUTABLE "" CACHE FILEPATH "A schedc that runs on the host, in place of the package's")
if(CMAKE_SYSTEM_NAME MATCHES "^Generic")
  set(SCHEDC_PORT none CACHE STRING "A port in schedc's runtime/ports, or none")
else()
  set(SCHEDC_PORT pthreads CACHE STRING "A port in schedc's runtime/ports, or none")
endif()

function(_schedc_add_runtime folder)
  file(GLOB sources "${folder}/*.c")
  if(NOT SCHEDC_PORT STREQUAL "none")
    file(GLOB port_sources "${folder}/ports/${SCHEDC_PORT}*.c")
    if(NOT port_sources)
      message(FATAL_ERROR "SCHEDC_PORT: there is no port '${SCHEDC_PORT}' in ${folder}/ports")
    endif()
  endif()
  add_library(schedc_runtime STATIC EXCLUDE_FROM_ALL ${sources} ${port_sources})
  add_library(schedc::runtime ALIAS schedc_runtime)
  target_include_directories(schedc_runtime PUBLIC "${folder}" "${folder}/ports")
  target_compile_features(schedc_runtime PRIVATE c_std_11)
  if(SCHEDC_PORT STREQUAL "pthreads")
    find_package(Threads REQUIRED)
    target_link_libraries(schedc_runtime PUBLIC ${CMAKE_THREAD_LIBS_INIT})
    set_target_properties(schedc_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
endfunction()

function(_schedc_add_targets program runtime_folder)
  if(TARGET schedc::schedc)
    return()
  endif()
  if(NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "schedc's tables and runtime are C: add C to the languages of project()")
  endif()
  if(SCHEDC_EXECUTABLE)
    set(program "${SCHEDC_EXECUTABLE}")
  endif()
  add_executable(schedc::schedc IMPORTED GLOBAL)
  set_target_properties(schedc::schedc PROPERTIES IMPORTED_LOCATION "${program}")
  _schedc_add_runtime("${runtime_folder}")
endfunction()

# schedc_generate(TARGET target GRAPH file [OUTPUT file.c] [REPORT file] [OPTIONS option...])
function(schedc_generate)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET;GRAPH;OUTPUT;REPORT" "OPTIONS")
  if(NOT TARGET "${arg_TARGET}" OR NOT arg_GRAPH OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: schedc_generate(TARGET existing-target GRAPH file "
                        "[OUTPUT file.c] [REPORT file] [OPTIONS option...])")
  endif()
  get_filename_component(graph "${arg_GRAPH}" ABSOLUTE)
  get_filename_component(graph_folder "${graph}" DIRECTORY)
  if(NOT arg_OUTPUT)
    get_filename_component(stem "${graph}" NAME_WLE)
    set(arg_OUTPUT "${arg_TARGET}.schedc/${stem}.c")
  endif()
  get_filename_component(source "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(folder "${source}" DIRECTORY)
  get_filename_component(stem "${source}" NAME_WLE)
  set(outputs "${source}" "${folder}/${stem}.gen.h")
  set(folders "${folder}")
  if(arg_REPORT)
    get_filename_component(report "${arg_REPORT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    get_filename_component(report_folder "${report}" DIRECTORY)
    list(APPEND outputs "${report}")
    list(APPEND folders "${report_folder}")
    list(APPEND arg_OPTIONS --report "${report}")
  endif()

  get_target_property(program schedc::schedc IMPORTED_LOCATION)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND "${CMAKE_COMMAND}" -E make_directory ${folders}
    COMMAND "${program}" "${graph}" -o "${source}" --depfile "${folder}/${stem}.gen.d" ${arg_OPTIONS}
    DEPENDS "${graph}" "${program}" schedc::schedc
    DEPFILE "${folder}/${stem}.gen.d"
    COMMENT "Planning ${arg_GRAPH}"
    VERBATIM)
  target_sources(${arg_TARGET} PRIVATE ${outputs})
  target_include_directories(${arg_TARGET} PUBLIC "$<BUILD_INTERFACE:${folder}>"
                                                  "$<BUILD_INTERFACE:${graph_folder}>")
  # target_link_libraries() would force one of its two signatures on the caller.
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY LINK_LIBRARIES schedc_runtime)
  set_property(TARGET ${arg_TARGET} APPEND PROPERTY INTERFACE_LINK_LIBRARIES schedc_runtime)
endfunction()

cmake_policy(POP)
