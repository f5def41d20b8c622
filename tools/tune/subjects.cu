#include <memory>
#include <stdexcept>
#include <string>

#include "ops/recipes.cuh"
#include "tune/gpu_subject.cuh"
#include "tune/subjects.hpp"

namespace batchol::tools {

std::unique_ptr<Subject> make_subject(std::string_view operation, std::string_view scalar) {
  std::unique_ptr<Subject> subject;
  std::string names;
  with_scalar(scalar, [&]<Scalar T>(T) {
    for_each_recipe([&]<Recipe R>(R) {
      if constexpr (TunedRecipe<R>) {
        names += detail::concat(names.empty() ? "" : ",", R::Op::name);
        if (operation == R::Op::name) subject = std::make_unique<GpuSubject<R, T>>();
      }
    });
  });
  if (!subject)
    throw std::invalid_argument(detail::concat("the operation is \"", operation, "\"; expected one of ", names));
  return subject;
}

}  // namespace batchol::tools
