file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(cda_tests ${sources})
target_include_directories(cda_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cda_tests PRIVATE cda cda_internals GTest::gmock_main)
# The tests' own loops are tiny, and optimising GoogleTest's macros doubles the build time.
target_compile_options(cda_tests PRIVATE -O0)

include(GoogleTest)
gtest_discover_tests(cda_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
