// Names the inline namespace that holds whatever depends on how a source file is compiled.
//
// The source files of one program may differ in their target architectures and in BATCHOL_WITH_CUSOLVER. The linker
// merges instantiations of equal name, so both go into the name: `sm_800900_cusolver`, `sm_750_native`.
#pragma once

#ifdef __CUDA_ARCH_LIST__
#define BATCHOL_DETAIL_ARCHS __CUDA_ARCH_LIST__
#else
#define BATCHOL_DETAIL_ARCHS 0
#endif

#ifdef BATCHOL_WITH_CUSOLVER
#define BATCHOL_DETAIL_VENDOR cusolver
#else
#define BATCHOL_DETAIL_VENDOR native
#endif

// clang-format off
#define BATCHOL_DETAIL_PASTE(v, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, ...) \
  sm_##a##b##c##d##e##f##g##h##i##j##k##l##m##n##o##p##q##r##s##t##_##v
#define BATCHOL_DETAIL_NAME(...) BATCHOL_DETAIL_PASTE(__VA_ARGS__,,,,,,,,,,,,,,,,,,,,)
// clang-format on

#define BATCHOL_DETAIL_BUILD BATCHOL_DETAIL_NAME(BATCHOL_DETAIL_VENDOR, BATCHOL_DETAIL_ARCHS)
