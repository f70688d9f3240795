file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /stand_in/)
add_executable(cda_tests ${sources})
target_include_directories(cda_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cda_tests PRIVATE cda cda_reproduce cda_internals GTest::gmock_main)
cda_compile_by_folder(cda_tests)
cda_precompile_headers(cda_tests <gmock/gmock.h>)
# The tests' own loops are tiny, and optimising GoogleTest's macros doubles the build time.
target_compile_options(cda_tests PRIVATE -O0)
if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_DEBUG}" MATCHES -fsanitize)
  target_compile_definitions(cda_tests PRIVATE CDA_SANITIZED)
endif()

add_library(cda_stand_in MODULE stand_in/module.cpp)
target_include_directories(cda_stand_in PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
set_target_properties(cda_stand_in PROPERTIES OUTPUT_NAME cda_cuda LIBRARY_OUTPUT_DIRECTORY stand_in)
# It passes for the driver too.
add_custom_command(TARGET cda_stand_in POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E create_symlink libcda_cuda.so stand_in/libcuda.so.1)

include(GoogleTest)
gtest_discover_tests(cda_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  foreach(isa SSE41 AVX2 AVX512_CORE)
    add_test(NAME CpuEngine.${isa} COMMAND cda_tests --gtest_filter=CpuEngine.*)
    set_tests_properties(CpuEngine.${isa} PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=${isa})
  endforeach()
endif()

add_test(NAME CpuEngine.FewerThreadsThanAskedFor COMMAND cda_tests --gtest_filter=CpuEngine.*)
set_tests_properties(CpuEngine.FewerThreadsThanAskedFor PROPERTIES ENVIRONMENT "OMP_THREAD_LIMIT=1;OMP_DYNAMIC=true")
