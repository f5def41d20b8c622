// The matrices that the tools time: Gaussian-process covariances, the same on the host and the device.
#pragma once

#include <cmath>
#include <cstdint>

#include <batchol/core/scalar.hpp>

namespace batchol::tools {

/// A number in [-1, 1) that looks random and depends only on `index`.
__host__ __device__ inline float noise(std::uint64_t index) {
  std::uint64_t bits = (index + 1) * 0xD1342543DE82EF95ULL;
  bits = (bits ^ (bits >> 32)) * 0xDABA0B6EB09322E3ULL;
  bits = (bits ^ (bits >> 32)) * 0xDABA0B6EB09322E3ULL;
  return static_cast<float>(bits >> 40) * 0x1p-23F - 1;
}

/// Element (`row`, `col`) of item `item`: a squared-exponential kernel on `n` points in a cube, plus a nugget of 0.05.
/// It is dense, and every update matters. Complex items are the same, turned by a phase for each point.
template <Scalar T>
__host__ __device__ T covariance(std::int64_t n, std::int64_t item, std::int64_t row, std::int64_t col) {
  const auto difference = [=](int axis) {
    return Real<T>{noise(4 * (item * n + row) + axis)} - noise(4 * (item * n + col) + axis);
  };
  const Real<T> x = difference(0);
  const Real<T> y = difference(1);
  const Real<T> z = difference(2);
  const Real<T> value = row == col ? Real<T>(1.05) : std::exp(-(x * x + y * y + z * z));
  if constexpr (ComplexScalar<T>) {
    return {value * std::cos(difference(3)), value * std::sin(difference(3))};
  } else {
    return value;
  }
}

}  // namespace batchol::tools
