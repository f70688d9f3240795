# The CUDA module, and a check of it. This folder also builds by itself, with only CUDA, CMake and a compiler.
cmake_minimum_required(VERSION 3.25)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75 80-real 90-real)  # The driver compiles the first for any newer card.
endif()
project(cda_cuda LANGUAGES CXX CUDA)
find_package(CUDAToolkit 12 REQUIRED)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake knows it only from 3.25.2 on.
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH root)
include_directories(${root}/include ${root}/src)

add_library(cda_cuda MODULE cuda_gpu.cpp launch.cu products.cpp)
target_compile_options(cda_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
target_link_libraries(cda_cuda PRIVATE CUDA::cudart_static CUDA::cublasLt)
set_target_properties(cda_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

if(PROJECT_IS_TOP_LEVEL)
  set(engine_sources
    core/pages.cpp data/range_scanner.cpp data/rows.cpp engine/comparison.cpp engine/reference/equations.cpp
    engine/reference/reference_engine.cpp engine/scenarios.cpp model/layer.cpp model/likelihood.cpp
    model/molecules.cpp model/network.cpp model/noise.cpp)
  list(TRANSFORM engine_sources PREPEND ${root}/src/)
  file(GLOB cuda_engine_sources ${root}/src/engine/cuda/*.cpp)
  add_library(cda STATIC ${engine_sources} ${cuda_engine_sources})
endif()

add_executable(gpu_check gpu_check.cpp)
add_executable(gpu_step EXCLUDE_FROM_ALL ${root}/bench/gpu_step.cpp)
foreach(program gpu_check gpu_step)
  target_link_libraries(${program} PRIVATE cda ${CMAKE_DL_LIBS})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR} BUILD_RPATH $ORIGIN)
endforeach()
