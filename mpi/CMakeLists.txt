add_library(cda_mpi MODULE mpi_team.cpp)
target_include_directories(cda_mpi PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cda_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(cda_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
