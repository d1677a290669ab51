# An overlay port, which builds the checkout that holds it.
get_filename_component(source "${CURRENT_PORT_DIR}/../.." ABSOLUTE)
set(build "${CURRENT_BUILDTREES_DIR}/${TARGET_TRIPLET}")

# The library's interface is C, so one build serves debug programs too.
set(VCPKG_BUILD_TYPE release)
set(VCPKG_POLICY_MISMATCHED_NUMBER_OF_BINARIES enabled)

set(cuda disabled)
if("cuda" IN_LIST FEATURES)
  set(cuda enabled)
endif()
string(REPLACE dynamic shared linkage "${VCPKG_LIBRARY_LINKAGE}")

file(WRITE "${build}/options.cmake" "set(GPUVEC_OPTIONS -Dcuda=${cuda} -Ddefault_library=${linkage} CACHE STRING \"\" FORCE)")
vcpkg_execute_required_process(LOGNAME configure WORKING_DIRECTORY "${build}"
  COMMAND "${CMAKE_COMMAND}" -C options.cmake "-DCMAKE_INSTALL_PREFIX=${CURRENT_PACKAGES_DIR}" "${source}")
vcpkg_execute_required_process(LOGNAME install WORKING_DIRECTORY "${build}"
  COMMAND "${CMAKE_COMMAND}" --build . --target install)

# vcpkg wants programs and CMake's files elsewhere.
set(share "${CURRENT_PACKAGES_DIR}/share/gpuvec")
set(configs "${CURRENT_PACKAGES_DIR}/lib/cmake")
vcpkg_copy_tools(TOOL_NAMES gpuvec-info AUTO_CLEAN)
vcpkg_replace_string("${configs}/gpuvec/gpuvecConfig.cmake" "\${CMAKE_CURRENT_LIST_DIR}/../.." "\${CMAKE_CURRENT_LIST_DIR}/../../lib")
file(COPY "${configs}/gpuvec/" DESTINATION "${share}")
file(REMOVE_RECURSE "${configs}" "${CURRENT_PACKAGES_DIR}/share/doc")
file(INSTALL "${source}/LICENSE" DESTINATION "${share}" RENAME copyright)
