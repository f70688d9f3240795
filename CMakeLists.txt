cmake_minimum_required(VERSION 3.25)
project(cda VERSION 0.1.0 DESCRIPTION "Composite denoising autoencoders" LANGUAGES CXX)

option(CDA_TESTS "Build the C++ tests" OFF)
option(CDA_FUZZ "Build the fuzzer; the preset fuzz has its flags" OFF)
option(CDA_PYTHON "Build the Python module" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(cmake/CompileByFolder.cmake)
include(cmake/Dependencies.cmake)
# Designated initialisers leave out the options that keep their defaults.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")

# Every target that is installed needs this. CMake would otherwise pad its RUNPATH with empty entries, to
# rewrite it later, and the loader takes those for the current folder. The arguments are folders to search.
function(cda_link_as_installed target)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${ARGN}"
                        INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

add_subdirectory(src)
add_subdirectory(apps)
include(cmake/Modules.cmake)
if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()
if(CDA_FUZZ)
  add_subdirectory(fuzz)
endif()
if(CDA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CDA_PYTHON)
  add_subdirectory(python)
endif()
