# The Python package, as its wheel installs it.

set(BATCHOL_PYTHON "" CACHE FILEPATH "A Python that has tests/python/requirements.txt")
if(NOT BATCHOL_PYTHON)
  batchol_add_test(python sh -c "echo 'skipped: BATCHOL_PYTHON is not set' && exit 77")
  return()
endif()

set(site ${CMAKE_CURRENT_BINARY_DIR}/site)
batchol_add_test(python.install ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${BATCHOL_PYTHON} ${site})
set_tests_properties(python.install PROPERTIES FIXTURES_SETUP python PROCESSORS 2)

# The last setting spares PyTorch's compiler its trial builds for each instruction set. The cost starts these tests first.
function(batchol_add_python_test name)
  batchol_add_test(python.${name} ${ARGN})
  set(settings PYTHONPATH=${site} BATCHOL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache OMP_NUM_THREADS=1
               XLA_PYTHON_CLIENT_PREALLOCATE=false TORCHINDUCTOR_VEC_ISA_OK=1)
  set_tests_properties(python.${name} PROPERTIES FIXTURES_REQUIRED python ENVIRONMENT "${settings}" TIMEOUT 3600
                       COST 100)
endfunction()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(pytest ${BATCHOL_PYTHON} -m pytest)
batchol_add_python_test(arrays ${pytest} -m "not gpu" ${here}/test_arrays.py ${here}/test_cache.py
                        ${here}/test_docs.py ${here}/test_install.py)
batchol_add_python_test(torch ${pytest} -m "not gpu" ${here}/test_torch.py ${here}/test_torch_programs.py ${here}/test_series.py
                        ${here}/test_examples.py ${here}/test_patch.py ${here}/test_outside_suites.py)
batchol_add_python_test(jax ${pytest} -m "not gpu" ${here}/test_jax.py ${here}/test_sharding.py)
# What every framework must do alike.
batchol_add_python_test(frameworks ${pytest} -m "not gpu" ${here}/test_factors.py ${here}/test_failed_items.py
                        ${here}/test_broadcasts.py ${here}/test_gaussian.py
                        ${here}/test_inputs.py ${here}/test_least_squares.py ${here}/test_memory.py)
batchol_add_python_test(gpu sh -c "nvidia-smi -L || exit 77 && exec \"$@\"" sh ${pytest} -m gpu ${here})
