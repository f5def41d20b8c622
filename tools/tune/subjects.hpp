// The operations that can be tuned.
#pragma once

#include <memory>
#include <string_view>

#include "tune/subject.hpp"

namespace batchol::tools {

/// Needs no GPU until the subject is prepared. Throws `std::invalid_argument` on an unknown name.
std::unique_ptr<Subject> make_subject(std::string_view operation, std::string_view scalar);

}  // namespace batchol::tools
