find_package(Eigen3 REQUIRED)
pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET GLOBAL nlopt)
target_link_libraries(ensue_library PRIVATE PkgConfig::nlopt)
set_property(SOURCE linear.cpp TARGET_DIRECTORY ensue_library
  PROPERTY COMPILE_OPTIONS -isystem ${EIGEN3_INCLUDE_DIR})

# Only a sweep under `mpirun` loads MPI.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
ensue_plugin(ensue_mpi mpi/plugin.cpp MPI::MPI_CXX)
set_property(SOURCE sweep/cluster.cpp TARGET_DIRECTORY ensue_library
  PROPERTY COMPILE_DEFINITIONS ENSUE_MPI_PLUGIN="$<TARGET_FILE_NAME:ensue_mpi>")
