cmake_minimum_required(VERSION 3.25)
project(features LANGUAGES CXX)

find_package(cda 0.1 REQUIRED)
add_executable(features features.cpp)
target_link_libraries(features PRIVATE cda::cda)
