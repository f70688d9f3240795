# CMake's own module needs a C compiler, and may pick the build for MPI.
find_path(Hdf5_INCLUDE_DIR hdf5.h PATH_SUFFIXES hdf5/serial)
find_library(Hdf5_LIBRARY NAMES hdf5_serial hdf5)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Hdf5 REQUIRED_VARS Hdf5_LIBRARY Hdf5_INCLUDE_DIR)
if(Hdf5_FOUND AND NOT TARGET Hdf5::Hdf5)
  add_library(Hdf5::Hdf5 UNKNOWN IMPORTED GLOBAL)
  set_target_properties(Hdf5::Hdf5 PROPERTIES IMPORTED_LOCATION ${Hdf5_LIBRARY}
                                              INTERFACE_INCLUDE_DIRECTORIES ${Hdf5_INCLUDE_DIR})
endif()
