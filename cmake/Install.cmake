# `cmake --install` gives the command, the headers, and a shared library that hides its dependencies.
include(CMakePackageConfigHelpers)

add_library(cda_shared SHARED $<TARGET_OBJECTS:cda>)
target_compile_features(cda_shared PUBLIC cxx_std_20)
target_include_directories(cda_shared INTERFACE $<INSTALL_INTERFACE:include>)
target_link_libraries(cda_shared PRIVATE cda_internals)
set_target_properties(cda_shared PROPERTIES OUTPUT_NAME cda EXPORT_NAME cda
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
cda_link_as_installed(cda_shared $ORIGIN/cda)

# The folders are fixed, as the programs find the modules from where they lie.
install(TARGETS cda_installed RUNTIME DESTINATION bin)
install(TARGETS cda_shared EXPORT cda LIBRARY DESTINATION lib)
if(cda_modules)
  install(TARGETS ${cda_modules} LIBRARY DESTINATION lib/cda)
endif()
install(DIRECTORY include/cda DESTINATION include)
install(EXPORT cda NAMESPACE cda:: FILE cdaConfig.cmake DESTINATION lib/cmake/cda)
write_basic_package_version_file(cdaConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/cdaConfigVersion.cmake DESTINATION lib/cmake/cda)
