# find_package(schedc). Paths are relative to this file, so an installed tree can be moved.
include("${CMAKE_CURRENT_LIST_DIR}/schedc-functions.cmake")

get_filename_component(_schedc_home "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_schedc_program "${_schedc_home}/../../../bin/schedc" ABSOLUTE)
get_filename_component(_schedc_runtime "${_schedc_home}/../runtime" ABSOLUTE)
_schedc_add_targets("${_schedc_program}" "${_schedc_runtime}")
unset(_schedc_home)
unset(_schedc_program)
unset(_schedc_runtime)
