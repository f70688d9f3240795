# The system's libraries come first. Where one is missing, a pinned release is fetched and built.
include(FetchContent)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})

# Provides `target` from the installed `package`, or else from a GitHub repository at `tag`.
# Further arguments are options of the fetched project, which are switched off.
function(cda_require package target repository tag)
  find_package(${package} QUIET GLOBAL)
  if(TARGET ${target})
    return()
  endif()
  message(STATUS "${package} is not installed: fetching ${repository} ${tag}")
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)  # CMake 4 refuses the older versions that these releases ask for.
  foreach(option IN LISTS ARGN)
    set(${option} OFF CACHE BOOL "")
  endforeach()
  FetchContent_Declare(${package} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag}
                       GIT_SHALLOW ON SYSTEM)
  FetchContent_MakeAvailable(${package})
endfunction()

find_package(OpenMP REQUIRED)
find_package(CURL REQUIRED)
find_package(Exif REQUIRED)
find_package(Hdf5 REQUIRED)
find_package(Iconv REQUIRED)
find_package(JPEG REQUIRED)
find_package(LibArchive REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(Utf8proc REQUIRED)
find_package(ZLIB REQUIRED)

cda_require(OneDNN dnnl oneapi-src/oneDNN v2.6.3 DNNL_BUILD_TESTS DNNL_BUILD_EXAMPLES)
cda_require(hwy hwy::hwy google/highway 1.0.3 HWY_ENABLE_TESTS HWY_ENABLE_EXAMPLES HWY_ENABLE_CONTRIB)
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()
cda_require(Eigen3 Eigen3::Eigen eigen-mirror/eigen 3.4.0 BUILD_TESTING EIGEN_BUILD_DOC)
cda_require(fmt fmt::fmt fmtlib/fmt 9.1.0)
cda_require(nlohmann_json nlohmann_json::nlohmann_json nlohmann/json v3.11.2)
cda_require(CLI11 CLI11::CLI11 CLIUtils/CLI11 v2.1.2)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp)
if(NOT PROTOZERO_INCLUDE_DIR)
  # Only its headers are wanted, so its own build is left out.
  FetchContent_Declare(protozero GIT_REPOSITORY https://github.com/mapbox/protozero.git GIT_TAG v1.7.1
                       GIT_SHALLOW ON SOURCE_SUBDIR include)
  FetchContent_MakeAvailable(protozero)
  set(PROTOZERO_INCLUDE_DIR ${protozero_SOURCE_DIR}/include)
endif()
if(CDA_TESTS)
  cda_require(GTest GTest::gmock_main google/googletest release-1.12.1 INSTALL_GTEST)
endif()
