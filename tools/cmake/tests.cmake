# What the tests and the examples share.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)

# A job that exits with 77 is reported as skipped.
function(batchol_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# A program of the object library `objects`, all of whose work needs a GPU. Where there is none, the objects are
# compiled as far as PTX, and the program's tests are skipped.
function(batchol_add_gpu_program name objects kernels)
  if(BATCHOL_RUN_KERNELS)
    add_executable(${name})
    target_link_libraries(${name} PRIVATE ${objects} ${kernels})
  else()
    set_target_properties(${objects} PROPERTIES CUDA_PTX_COMPILATION ON)
    add_executable(${name} IMPORTED)
    set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${PROJECT_SOURCE_DIR}/tests/programs/needs_gpu.sh)
  endif()
endfunction()

# The settings let Open MPI start more ranks than there are cores, and as root, as in a container.
function(batchol_add_mpi_test name ranks target)
  set(settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
               PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
  batchol_add_test(${name} ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:${target}> ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120 RESOURCE_LOCK mpi ENVIRONMENT "${settings}")
endfunction()
