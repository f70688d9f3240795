file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(cda STATIC ${sources})
add_library(cda::cda ALIAS cda)
target_compile_features(cda PUBLIC cxx_std_20)
target_include_directories(cda PUBLIC ${PROJECT_SOURCE_DIR}/include)

# What the library's own sources, and the tests of its insides, compile against.
add_library(cda_internals INTERFACE)
target_include_directories(cda_internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(cda_internals SYSTEM INTERFACE ${PROTOZERO_INCLUDE_DIR})
target_compile_definitions(cda_internals INTERFACE CDA_VERSION="${PROJECT_VERSION}" EIGEN_DONT_PARALLELIZE)
target_link_libraries(cda_internals INTERFACE
  ${CMAKE_DL_LIBS} CURL::libcurl dnnl Eigen3::Eigen Exif::Exif fmt::fmt Hdf5::Hdf5 hwy::hwy Iconv::Iconv
  JPEG::JPEG LibArchive::LibArchive nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX OpenSSL::Crypto PNG::PNG
  TIFF::TIFF Utf8proc::Utf8proc ZLIB::ZLIB)
target_link_libraries(cda PRIVATE cda_internals)

cda_compile_by_folder(cda)
cda_precompile_headers(cda)
# Unoptimised, each operation in their loops is a call, and training takes up to a hundred times as long.
list(FILTER sources INCLUDE REGEX "(kernels|equations)\\.cpp$")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Debug>:-O1>
                            SKIP_PRECOMPILE_HEADERS ON)

add_executable(deep_step EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/deep_step.cpp)
target_link_libraries(deep_step PRIVATE cda cda_internals)
set_target_properties(deep_step PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
