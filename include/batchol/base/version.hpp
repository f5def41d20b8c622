// The library's version. CMake and the Python package read it from here.
#pragma once

// NOLINTBEGIN(modernize-macro-to-enum): they are for the preprocessor
#define BATCHOL_VERSION_MAJOR 0
#define BATCHOL_VERSION_MINOR 3
#define BATCHOL_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)
