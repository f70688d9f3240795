add_executable(cda_fuzz parsers.cpp)
target_link_libraries(cda_fuzz PRIVATE cda cda_internals)
target_link_options(cda_fuzz PRIVATE -fsanitize=fuzzer)
