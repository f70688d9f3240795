file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(cda STATIC ${sources})
add_library(cda::cda ALIAS cda)
target_compile_features(cda PUBLIC cxx_std_20)
target_include_directories(cda PUBLIC ${PROJECT_SOURCE_DIR}/include)

# What the library's own sources, and the tests of its insides, compile against.
add_library(cda_internals INTERFACE)
target_include_directories(cda_internals INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(cda_internals INTERFACE CDA_VERSION="${PROJECT_VERSION}" EIGEN_DONT_PARALLELIZE)
target_link_libraries(cda_internals INTERFACE
  CURL::libcurl dnnl Eigen3::Eigen fmt::fmt hwy::hwy JPEG::JPEG LibArchive::LibArchive
  nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX OpenSSL::Crypto PNG::PNG ZLIB::ZLIB)
target_link_libraries(cda PRIVATE cda_internals)

# These files only steer, parse JSON or format text, and optimising them would double the build time.
file(GLOB steering CONFIGURE_DEPENDS search/*.cpp report/*.cpp)
set_source_files_properties(${steering}
  model/model_file.cpp model/options.cpp model/presets.cpp model/tensor_file.cpp model/validation.cpp
  train/layer_trainer.cpp train/online_trainer.cpp train/snapshot.cpp train/start.cpp train/train.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
