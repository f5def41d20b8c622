// The inline namespaces that let differently built copies of the library share a process.
//
// Linkers merge inline functions and their statics by name, so whatever may differ between copies is in the name:
//
//   RELEASE  holds everything but `CudaError`. Its plain types may pass between any source files of one release.
//   BUILD    holds the kernels, and all that calls CUDA. Its name has the architectures, BATCHOL_WITH_CUSOLVER and
//            BATCHOL_BUILD_TAG. It is hidden, since each shared library may have a CUDA runtime of its own.
//   CALLER   holds the entry points. Its name also says what the null stream means.
#pragma once

#include <batchol/base/version.hpp>

#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC_RTC__) && __GNUC__ < 11
#error "batchol needs GCC 11 or newer"
#elif __cplusplus < 202002L
#error "batchol needs C++20: compile with -std=c++20"
#elif defined(__CUDACC_VER_MAJOR__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1204
#error "batchol needs CUDA 12.4 or newer"
#endif

#define BATCHOL_DETAIL_PASTE_RELEASE(major, minor) v##major##_##minor
#define BATCHOL_DETAIL_RELEASE_NAME(major, minor) BATCHOL_DETAIL_PASTE_RELEASE(major, minor)
#define BATCHOL_DETAIL_RELEASE BATCHOL_DETAIL_RELEASE_NAME(BATCHOL_VERSION_MAJOR, BATCHOL_VERSION_MINOR)

#ifdef __CUDA_ARCH_LIST__
#define BATCHOL_DETAIL_ARCHS __CUDA_ARCH_LIST__
#else
#define BATCHOL_DETAIL_ARCHS 0  // NOLINT(modernize-macro-to-enum): it is pasted into a name
#endif

#ifdef BATCHOL_WITH_CUSOLVER
#define BATCHOL_DETAIL_VENDOR _cusolver
#else
#define BATCHOL_DETAIL_VENDOR _native
#endif

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define BATCHOL_DETAIL_STREAM _per_thread
#else
#define BATCHOL_DETAIL_STREAM _legacy
#endif

/// A word that keeps a source file's kernels apart from those of others, for flags that the preprocessor cannot see.
#ifndef BATCHOL_BUILD_TAG
#define BATCHOL_BUILD_TAG
#endif

// clang-format off
#define BATCHOL_DETAIL_PASTE(tag, v, w, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, ...) \
  sm_##a##b##c##d##e##f##g##h##i##j##k##l##m##n##o##p##q##r##s##t##v##w##_##tag __attribute__((visibility("hidden")))
#define BATCHOL_DETAIL_NAME(...) BATCHOL_DETAIL_PASTE(__VA_ARGS__,,,,,,,,,,,,,,,,,,,,)

#define BATCHOL_DETAIL_BUILD BATCHOL_DETAIL_NAME(BATCHOL_BUILD_TAG, BATCHOL_DETAIL_VENDOR, , BATCHOL_DETAIL_ARCHS)
#define BATCHOL_DETAIL_CALLER \
  BATCHOL_DETAIL_NAME(BATCHOL_BUILD_TAG, BATCHOL_DETAIL_VENDOR, BATCHOL_DETAIL_STREAM, BATCHOL_DETAIL_ARCHS)
// clang-format on

// From here on, `namespace batchol::detail` reopens this release's.
namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {}
namespace device {}
namespace mpi {}
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
