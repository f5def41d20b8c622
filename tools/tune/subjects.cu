#include <memory>
#include <stdexcept>

#include "common/scalars.hpp"
#include "tune/potrf_subject.cuh"
#include "tune/solve_subject.cuh"
#include "tune/subjects.hpp"

namespace batchol::tools {

std::unique_ptr<Subject> make_subject(std::string_view operation, std::string_view scalar) {
  return with_scalar(scalar, [&]<Scalar T>(T) -> std::unique_ptr<Subject> {
    if (operation == Potrf::name) return std::make_unique<PotrfSubject<T>>();
    if (operation == Trsm::name) return std::make_unique<SolveSubject<Trsm, T>>();
    if (operation == Potrs::name) return std::make_unique<SolveSubject<Potrs, T>>();
    if (operation == Posv::name) return std::make_unique<SolveSubject<Posv, T>>();
    if (operation == Trtri::name) return std::make_unique<SolveSubject<Trtri, T>>();
    if (operation == Potri::name) return std::make_unique<SolveSubject<Potri, T>>();
    throw std::invalid_argument(
        detail::concat("the operation is \"", operation, "\"; expected one of ", all_operation_names));
  });
}

}  // namespace batchol::tools
