// Two shared libraries, built with different flags, call different kernels in one process.
#include <algorithm>

extern "C" int first();
extern "C" int second();

int main() { return std::max({first(), second(), first()}); }
