# For projects that use CMake. Meson does the building; this drives it, and gives the targets
# gpuvec::gpuvec and gpuvec::c.
cmake_minimum_required(VERSION 3.19)
project(gpuvec LANGUAGES NONE)

set(GPUVEC_OPTIONS "" CACHE STRING "A list of Meson's options, such as -Dcuda-archs=90;-Ddefault_library=static")
if(CMAKE_CROSSCOMPILING AND NOT GPUVEC_OPTIONS MATCHES "--cross-file")
  message(FATAL_ERROR "To cross-compile gpuvec, add Meson's --cross-file=FILE to GPUVEC_OPTIONS")
endif()

set(tools "${CMAKE_CURRENT_BINARY_DIR}/tools")
set(tool_folders "${tools}/bin" "${tools}/Scripts")
find_program(GPUVEC_MESON meson HINTS ${tool_folders})
find_program(GPUVEC_NINJA ninja HINTS ${tool_folders})
execute_process(COMMAND "${GPUVEC_MESON}" --version OUTPUT_VARIABLE meson_version ERROR_QUIET)
if(NOT GPUVEC_NINJA OR "${meson_version}" VERSION_LESS 1.0.1)
  message(STATUS "gpuvec: installing Meson and Ninja into ${tools}")
  find_package(Python3 REQUIRED)
  execute_process(COMMAND "${Python3_EXECUTABLE}" -m venv "${tools}" COMMAND_ERROR_IS_FATAL ANY)
  find_program(GPUVEC_PIP pip PATHS ${tool_folders} NO_DEFAULT_PATH REQUIRED)
  execute_process(COMMAND "${GPUVEC_PIP}" install --quiet meson ninja COMMAND_ERROR_IS_FATAL ANY)
  unset(GPUVEC_MESON CACHE)
  find_program(GPUVEC_MESON meson HINTS ${tool_folders} REQUIRED)
  find_program(GPUVEC_NINJA ninja HINTS ${tool_folders} REQUIRED)
endif()

set(meson "${CMAKE_COMMAND}" -E env "NINJA=${GPUVEC_NINJA}")
if(CMAKE_CXX_COMPILER AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND meson "CXX='${CMAKE_CXX_COMPILER}'")
endif()
list(APPEND meson "${GPUVEC_MESON}")

# A folder for each choice of options, because Meson would keep one that has been taken away.
string(MD5 choice "${CMAKE_CXX_COMPILER};${GPUVEC_OPTIONS}")
string(SUBSTRING "${choice}" 0 8 choice)
set(build "${CMAKE_CURRENT_BINARY_DIR}/${choice}")
set(prefix "${build}/installed")
if(NOT EXISTS "${build}/build.ninja")
  execute_process(
    COMMAND ${meson} setup "${build}" "${CMAKE_CURRENT_SOURCE_DIR}" "--prefix=${prefix}" --libdir=lib -Dtests=disabled ${GPUVEC_OPTIONS}
    COMMAND_ERROR_IS_FATAL ANY)
endif()

# The targets are those of an installed gpuvec, but their headers are there before the first build.
file(COPY "${build}/backend/package/gpuvecConfig.cmake" DESTINATION "${prefix}/lib/cmake/gpuvec")
include("${prefix}/lib/cmake/gpuvec/gpuvecConfig.cmake")
set_target_properties(gpuvec::gpuvec gpuvec::c PROPERTIES
  IMPORTED_GLOBAL TRUE
  INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include")

get_property(library TARGET gpuvec::c PROPERTY IMPORTED_LOCATION)
get_property(import_library TARGET gpuvec::c PROPERTY IMPORTED_IMPLIB)
add_custom_target(gpuvec_build ALL
  COMMAND "${CMAKE_COMMAND}" -E env --unset=DESTDIR ${meson} install -C "${build}" --only-changed --quiet
  BYPRODUCTS "${library}" ${import_library}
  USES_TERMINAL VERBATIM)
add_dependencies(gpuvec::gpuvec gpuvec_build)
add_dependencies(gpuvec::c gpuvec_build)

install(DIRECTORY "${prefix}/" DESTINATION . USE_SOURCE_PERMISSIONS)
