// All of batchol.
#pragma once

#include <batchol/potrf.cuh>
