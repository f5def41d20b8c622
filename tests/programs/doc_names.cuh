// The names that the docs' code takes for granted.
#pragma once

#include <iostream>
#include <vector>

#include <batchol/batchol.cuh>

#include "ops/recipes.cuh"

extern int n, nrhs, batch, nx, ny, nz;
extern int *d_info, *h_info, *d_orders, *d_lds;
extern double *d_a, *d_b, *d_e, *d_out, *d_out_bar, **d_pointers, **d_b_pointers;
extern batchol::Summary* d_summary;
extern batchol::Batch<double> a, b, l, x, a_bar, x_bar, host_view;
extern cudaStream_t stream;
