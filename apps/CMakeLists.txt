# The paper's experiments build on the library's trials and on the parts of its pages.
file(GLOB sources CONFIGURE_DEPENDS reproduce/*.cpp)
add_library(cda_reproduce STATIC ${sources})
target_include_directories(cda_reproduce PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cda_reproduce PUBLIC cda PRIVATE cda_internals)
cda_compile_by_folder(cda_reproduce)
target_compile_options(cda_reproduce PRIVATE -O0)  # Its time goes into the library.

set(libraries cda cda_reproduce CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS cda/*.cpp)
add_executable(cda_command ${sources})
set_target_properties(cda_command PROPERTIES OUTPUT_NAME cda RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Where it finds the modules.
set_target_properties(cda_command PROPERTIES BUILD_RPATH $ORIGIN)
target_include_directories(cda_command PRIVATE cda)
target_compile_definitions(cda_command PRIVATE CDA_VERSION="${PROJECT_VERSION}")
target_link_libraries(cda_command PRIVATE ${libraries})
cda_compile_by_folder(cda_command)
# Nothing here is hot, and optimising CLI11 triples the build time.
target_compile_options(cda_command PRIVATE -O0)

# The same command, linked for its place in an installation.
add_executable(cda_installed $<TARGET_OBJECTS:cda_command>)
target_link_libraries(cda_installed PRIVATE ${libraries})
add_dependencies(cda_installed cda_command)
set_target_properties(cda_installed PROPERTIES OUTPUT_NAME cda RUNTIME_OUTPUT_DIRECTORY installed)
cda_link_as_installed(cda_installed $ORIGIN/../lib/cda)
