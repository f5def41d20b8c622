// NVRTC compiles a file with no warning, given only include folders.
// usage: batchol-test-nvrtc FILE FOLDER...
#include <cstdio>
#include <fstream>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include <nvrtc.h>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): which fails the test
  std::stringstream source;
  source << std::ifstream(argv[1]).rdbuf();
  std::vector<std::string> folders;
  for (const std::string folder : std::span(argv + 2, argv + argc)) {
    folders.insert(folders.end(), {"-I" + folder, "-I" + folder + "/cccl"});
  }

  for (const char* arch : {"-arch=sm_75", "-arch=sm_90"}) {
    std::vector<const char*> options = {"-std=c++20", arch};
    for (const std::string& folder : folders) options.push_back(folder.c_str());
    nvrtcProgram program = nullptr;
    nvrtcCreateProgram(&program, source.str().c_str(), argv[1], 0, nullptr, nullptr);
    nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
    std::size_t log_bytes = 0;
    std::size_t code_bytes = 0;
    nvrtcGetProgramLogSize(program, &log_bytes);
    nvrtcGetCUBINSize(program, &code_bytes);
    std::string log(log_bytes, '\0');
    nvrtcGetProgramLog(program, log.data());
    nvrtcDestroyProgram(&program);
    std::printf("%s: %zu bytes of code\n%s", arch, code_bytes, log.c_str());
    if (code_bytes < 10'000 || log_bytes > 1) return 1;
  }
  return 0;
}
