# What the tests and the examples share.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)

# A job that exits with 77 is reported as skipped.
function(batchol_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# The settings let Open MPI start more ranks than there are cores, and as root, as in a container.
function(batchol_add_mpi_test name ranks target)
  set(settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
               PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
  batchol_add_test(${name} ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:${target}> ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120 RESOURCE_LOCK mpi ENVIRONMENT "${settings}")
endfunction()
