// The names of the library's kernel families. Each operation gives a `Kernel` to those that serve it.
#pragma once

#include <array>
#include <string_view>

#include <batchol/select/choice.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// One thread holds each matrix in registers.
struct Thread : NoFields {
  static constexpr std::string_view name = "thread";
};

/// Part of a warp holds each matrix in registers.
struct Tiny : NoFields {
  static constexpr std::string_view name = "tiny";
};

/// A block holds each matrix's whole triangle in shared memory.
struct Cta : NoFields {
  static constexpr std::string_view name = "cta";
};

/// The warps of a block share each matrix's tiles as tasks, and wait only for the tiles that they need.
struct WarpTasks : NoFields {
  static constexpr std::string_view name = "warp_tasks";
};

/// A block holds several items in shared memory, and `Lanes` lanes take each right-hand side, or else each matrix.
template <int Lanes = 8>
struct Resident {
  static constexpr std::string_view name = "resident";
  static constexpr std::array<std::string_view, 1> fields = {"lanes"};
  static constexpr std::array values = {Lanes};
};

/// A block works through each matrix in panels of `Width` columns, with plain FMA.
template <int Width = 8>
struct Lpanel {
  static constexpr std::string_view name = "lpanel";
  static constexpr std::array<std::string_view, 1> fields = {"panel"};
  static constexpr std::array values = {Width};
};

/// A block of `Warps` warps works through each matrix in panels of `Width` columns, on the tensor cores.
template <int Warps = 4, int Width = 32>
struct Tiled {
  static constexpr std::string_view name = "tiled";
  static constexpr std::array<std::string_view, 2> fields = {"warps", "panel"};
  static constexpr std::array values = {Warps, Width};
};

/// `Tiled` with plain FMA, for GPUs on which that is faster than their tensor cores.
template <int Warps = 4, int Width = 32>
struct TiledFma {
  static constexpr std::string_view name = "tiled_fma";
  static constexpr auto fields = Tiled<Warps, Width>::fields;
  static constexpr std::array values = {Warps, Width};
};

/// Many blocks of `Warps` warps share each matrix, in two launches for each panel of `Width` columns.
template <int Warps = 2, int Width = 32>
struct Blocked {
  static constexpr std::string_view name = "blocked";
  static constexpr std::array<std::string_view, 2> fields = {"warps", "panel"};
  static constexpr std::array values = {Warps, Width};
};

/// A block of `Warps` warps holds `Columns` right-hand sides in shared memory, and the factor streams past them.
template <int Warps = 4, int Columns = 1>
struct Sweep {
  static constexpr std::string_view name = "sweep";
  static constexpr std::array<std::string_view, 2> fields = {"warps", "columns"};
  static constexpr std::array values = {Warps, Columns};
};

/// Many blocks of `Warps` warps share each matrix in one launch: each takes one slab of `Width` columns, as soon as the
/// slabs that it needs are done.
template <int Warps = 4, int Width = 64>
struct Dataflow {
  static constexpr std::string_view name = "dataflow";
  static constexpr auto fields = Tiled<Warps, Width>::fields;
  static constexpr std::array values = {Warps, Width};
};

/// `Sweep` with many blocks for each matrix: each has 32 rows for each of its `Warps` warps.
template <int Warps = 4, int Columns = 1>
struct Wavefront {
  static constexpr std::string_view name = "wavefront";
  static constexpr auto fields = Sweep<Warps, Columns>::fields;
  static constexpr std::array values = {Warps, Columns};
};

/// Several calls, each with the kernel that its own table chooses.
struct Composed : NoFields {
  static constexpr std::string_view name = "composed";
};

/// Cyclic reduction of block tridiagonal systems: a block eliminates each diagonal block in shared memory, as soon as
/// those that it needs are done.
struct Cyclic : NoFields {
  static constexpr std::string_view name = "cyclic";
};

/// Cyclic reduction as several calls for each level.
struct ComposedCyclic : NoFields {
  static constexpr std::string_view name = "composed_cyclic";
};

/// A parallel scan along each block tridiagonal system, in twice the precision, with a block for each few nodes.
struct Scan : NoFields {
  static constexpr std::string_view name = "scan";
};

/// The vendor's library, wrapped to keep batchol's promises. It needs `BATCHOL_WITH_CUSOLVER`.
struct Vendor : NoFields {
  static constexpr std::string_view name = "vendor";
};

/// Plain C++ on host memory, finished when the call returns.
struct Host : NoFields {
  static constexpr std::string_view name = "host";
  static constexpr bool on_host = true;
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
