// Equalises a radio frame: on each of 8,736 subcarriers, 64 antennas hear 16 senders. The work is captured in a CUDA
// graph once, and replayed for each frame.
#include <cstdio>
#include <random>
#include <vector>

#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <batchol/posv.cuh>

#include "example.cuh"

namespace {

using Complex = thrust::complex<float>;

constexpr int carriers = 8736;
constexpr int antennas = 64;
constexpr int senders = 16;
constexpr float noise = 0.1F;

/// A block forms one carrier's H^H H + noise^2 I and H^H y. Its channel H is followed in memory by what was heard, y.
__global__ void normal_equations(const Complex* frame, Complex* matrices, Complex* sides) {
  const Complex* channel = frame + blockIdx.x * antennas * (senders + 1);
  const unsigned row = threadIdx.x % senders;
  const unsigned col = threadIdx.x / senders;
  if (col > row && col < senders) return;
  Complex sum = row == col ? noise * noise : 0;
  for (int k = 0; k < antennas; ++k) sum += conj(channel[row * antennas + k]) * channel[col * antennas + k];
  (col < senders ? matrices[(blockIdx.x * senders + col) * senders + row] : sides[blockIdx.x * senders + row]) = sum;
}

/// Sends a random corner of the unit square from each sender, and returns those symbols.
std::vector<Complex> transmit(std::mt19937& random, thrust::device_vector<Complex>& frame) {
  std::normal_distribution<float> normal;
  std::vector<Complex> symbols;
  thrust::host_vector<Complex> heard(frame.size());
  for (int carrier = 0; carrier < carriers; ++carrier) {
    Complex* channel = &heard[carrier * antennas * (senders + 1)];
    Complex* y = channel + antennas * senders;
    for (int k = 0; k < antennas; ++k) y[k] = noise * Complex(normal(random), normal(random));
    for (int e = 0; e < antennas * senders; ++e) {
      if (e % antennas == 0) symbols.emplace_back(random() % 2 == 0 ? 1.0F : -1.0F, random() % 2 == 0 ? 1.0F : -1.0F);
      channel[e] = Complex(normal(random), normal(random));
      y[e % antennas] += channel[e] * symbols.back();
    }
  }
  frame = heard;
  return symbols;
}

void receive() {
  thrust::device_vector<Complex> frame(carriers * antennas * (senders + 1));
  thrust::device_vector<Complex> matrices(carriers * senders * senders);
  thrust::device_vector<Complex> estimates(carriers * senders);
  thrust::device_vector<int> info(carriers);

  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t equalise = nullptr;
  example::check(cudaStreamCreate(&stream));
  example::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  normal_equations<<<carriers, senders*(senders + 1), 0, stream>>>(frame.data().get(), matrices.data().get(),
                                                                   estimates.data().get());
  batchol::posv(batchol::col_major(matrices.data(), {.rows = senders, .cols = senders, .count = carriers}),
                batchol::col_major(estimates.data(), {.rows = senders, .cols = 1, .count = carriers}), info.data(),
                {.stream = stream});
  example::check(cudaStreamEndCapture(stream, &graph));
  example::check(cudaGraphInstantiate(&equalise, graph, 0));

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int index = 0; index < 2; ++index) {
    const std::vector<Complex> sent = transmit(random, frame);
    example::check(cudaGraphLaunch(equalise, stream));
    example::check(cudaStreamSynchronize(stream));
    const thrust::host_vector<Complex> received = estimates;
    int wrong = 0;
    for (std::size_t s = 0; s < sent.size(); ++s) wrong += abs(received[s] - sent[s]) < 0.2F ? 0 : 1;
    std::printf("frame %d: %d of %zu symbols are off\n", index, wrong, sent.size());
    example::expect(wrong == 0, "symbols were lost");
  }
  cudaGraphExecDestroy(equalise);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

}  // namespace

int main() { return example::run(receive); }
