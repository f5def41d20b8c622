// A choice that lacks the part which -DWITHOUT_<part> names. With none named, it compiles.
#include <batchol/potrf.cuh>

// NOLINTBEGIN(misc-use-internal-linkage): as in a user's header
struct Mine {
#ifndef WITHOUT_name
  static constexpr std::string_view name = "mine";
#endif
#ifndef WITHOUT_fields
  static constexpr std::array<std::string_view, 1> fields = {"size"};
#endif
#ifndef WITHOUT_values
  static constexpr std::array values = {1};
#endif
};

template <>
struct batchol::Kernel<batchol::Potrf, Mine, float> {
  using Problem = PotrfProblem<float>;
#ifndef WITHOUT_can_run
  static Verdict can_run(const Problem& problem, const Device& device);
#endif
#ifndef WITHOUT_scratch_bytes
  static std::size_t scratch_bytes(const Problem& problem, const Device& device);
#endif
#ifndef WITHOUT_launch
  static void launch(const Problem& problem, const Device& device, std::span<std::byte> scratch);
#endif
};

void factor(batchol::Batch<float> a, int* info) { batchol::potrf<Mine>(a, info); }
// NOLINTEND(misc-use-internal-linkage)
