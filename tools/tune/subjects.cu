#include <memory>
#include <stdexcept>

#include "common/scalars.hpp"
#include "tune/potrf_subject.cuh"
#include "tune/subjects.hpp"

namespace batchol::tools {

std::unique_ptr<Subject> make_subject(std::string_view operation, std::string_view scalar) {
  return with_scalar(scalar, [&]<Scalar T>(T) -> std::unique_ptr<Subject> {
    if (operation == Potrf::name) return std::make_unique<PotrfSubject<T>>();
    throw std::invalid_argument(detail::concat("the operation is \"", operation, "\"; expected ", Potrf::name));
  });
}

}  // namespace batchol::tools
