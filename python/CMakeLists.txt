find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(cda_python STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
cda_compile_by_folder(cda_python)
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE -Wno-shadow)
  endif()
endforeach()
target_link_libraries(cda_python PRIVATE cda)
target_compile_definitions(cda_python PRIVATE CDA_VERSION="${PROJECT_VERSION}")
set(package ${CMAKE_CURRENT_BINARY_DIR}/cda)
set_target_properties(cda_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
# Where it finds the modules, from build/python/cda.
set_target_properties(cda_python PROPERTIES BUILD_RPATH $ORIGIN/../..)

if(SKBUILD)
  cda_link_as_installed(cda_python $ORIGIN/../../../cda)  # From lib/pythonX.Y/site-packages/cda.
  install(TARGETS cda_python LIBRARY DESTINATION cda COMPONENT python)
  install(TARGETS cda_installed RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
else()
  # Links beside the module make the build tree importable, with edits seen at once.
  file(GLOB modules CONFIGURE_DEPENDS cda/*.py)
  file(MAKE_DIRECTORY ${package})
  foreach(module IN LISTS modules)
    cmake_path(GET module FILENAME name)
    file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
  endforeach()
endif()
