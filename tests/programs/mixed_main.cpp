// Calls the parts of a program that mixed_part.cu was compiled into.
#include <cstdio>

bool first();
bool second();

int main() {
  bool right = first();
#ifdef WITH_SECOND
  right = second() && right;
#endif
  std::puts(right ? "right" : "WRONG");
  return right ? 0 : 1;
}
