file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(cda_command ${sources})
set_target_properties(cda_command PROPERTIES OUTPUT_NAME cda RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Where it finds the modules.
set_target_properties(cda_command PROPERTIES BUILD_RPATH $ORIGIN)
target_include_directories(cda_command PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cda_command PRIVATE cda cda_internals CLI11::CLI11)
cda_compile_by_folder(cda_command)
# Nothing here is hot, and optimising CLI11 triples the build time.
target_compile_options(cda_command PRIVATE -O0)

# The same command, linked for its place in an installation.
add_executable(cda_installed $<TARGET_OBJECTS:cda_command>)
target_link_libraries(cda_installed PRIVATE cda cda_internals CLI11::CLI11)
add_dependencies(cda_installed cda_command)
set_target_properties(cda_installed PROPERTIES OUTPUT_NAME cda)
cda_link_as_installed(cda_installed $ORIGIN/../lib/cda)
