# Compiles each folder of `target` as one unit, since most of a build goes into reading other people's
# headers. Names that are private to a file must therefore differ within a folder.
function(cda_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  # Highway includes a file of kernels again for each instruction set, so it stands alone.
  list(FILTER sources EXCLUDE REGEX "kernels\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Compiles the standard headers that nearly every unit reads once, with any further arguments. fmt must not be
# among them: unoptimised, its pragmas then leak into the units and break the SSE intrinsics.
function(cda_precompile_headers target)
  target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <cmath> <filesystem> <fstream> <functional>
                            <map> <memory> <numeric> <optional> <set> <span> <sstream> <vector> ${ARGN})
endfunction()
