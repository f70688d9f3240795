file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(cda_command ${sources})
set_target_properties(cda_command PROPERTIES OUTPUT_NAME cda RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Where it finds the modules.
set_target_properties(cda_command PROPERTIES BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN/../lib/cda)
target_include_directories(cda_command PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cda_command PRIVATE cda cda_internals CLI11::CLI11)
cda_compile_by_folder(cda_command)
# Nothing here is hot, and optimising CLI11 triples the build time.
target_compile_options(cda_command PRIVATE -O0)
