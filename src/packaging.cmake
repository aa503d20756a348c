include(GNUInstallDirs)

install(TARGETS inferbudget RUNTIME_DEPENDENCY_SET needed)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/budgets ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DATADIR}/inferbudget)

# Every library but glibc lies beside the program, since few machines have GCC 16's runtime.
# DT_RPATH, unlike DT_RUNPATH, also finds the libraries' own libraries.
set_target_properties(inferbudget PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/inferbudget")
target_link_options(inferbudget PRIVATE LINKER:--disable-new-dtags)
install(RUNTIME_DEPENDENCY_SET needed PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|resolv)\\.so" LIBRARY DESTINATION lib/inferbudget)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME inferbudget-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The inferbudget maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.34)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "git, ca-certificates")
include(CPack)
