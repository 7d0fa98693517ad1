// Each option and variable that release 0.1.0 documents. `write-reports` uses those of reports.
#include "fixtures.h"

using namespace warpbox::testing;

namespace {

struct Use {
  std::string command;
  std::string prints;  ///< Somewhere in its two outputs.
  int status = 0;
};

// Its argument chooses what it does, so that most uses share one compilation.
constexpr const char* kProgram = R"(#include <cstdio>
#include <cstring>
__device__ int word;
__global__ void add() { word += 5; }
__global__ void read_twice(int* v) { v[1] = v[0]; __syncthreads(); v[2] = v[0]; }
__global__ void spin() { for (;;) atomicAdd(&word, 1); }
int main(int, char** words) {
  int* v;
  cudaMalloc(&v, 12), cudaMemset(v, 0, 12);
  if (!strcmp(words[1], "race")) add<<<2, 1>>>();
  if (!strcmp(words[1], "read")) read_twice<<<1, 1>>>(v);
  if (!strcmp(words[1], "spin")) spin<<<1, 1>>>();
  if (!strcmp(words[1], "slip")) {
    cudaDeviceReset();
    cudaFree(v);
  }
  cudaDeviceSynchronize();
})";

// Prints what the compiler's options made of it.
constexpr const char* kSettings = R"(#include <stdio.h>
#include <size.h>
int main() {
  printf("size %d, C++ %ld", SIZE, __cplusplus / 100);
#ifdef GIVEN
  printf(", given %d", GIVEN);
#endif
#ifdef __OPTIMIZE__
  printf(", optimised");
#endif
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  printf(", per thread");
#endif
  puts(".");
})";

void try_each(const std::vector<Use>& uses) {
  const Fixtures folder;
  folder.write("a.cu", kProgram);
  folder.write("a.supp", "race:add\n");
  folder.write("settings.cu", kSettings);
  folder.write("include/size.h", "#define SIZE 3\n");
  folder.write("given.h", "#define GIVEN 9\n");
  folder.write("seven.cu", "__device__ int number = 7;\nint seven() { int unused; return 7; }\n");
  folder.write("host.cpp", "int seven();\nint main() { return seven(); }\n");
  folder.write("device.cu", R"(extern __device__ int number;
    __global__ void show() { printf("number %d\n", number); }
    int main() { show<<<1, 1>>>(); cudaDeviceSynchronize(); })");
  folder.write("fused.cu", R"(__global__ void k(float a, float b) { printf("%g left", a * a - b); }
    int main() { k<<<1, 1>>>(4097, 16785408); cudaDeviceSynchronize(); })");
  for (const Use& use : uses) {
    const Outcome outcome = folder.run("export XDG_STATE_HOME=$PWD/state\n" + use.command);
    INFO(use.command, "\n", outcome.out, outcome.err);
    CHECK(outcome.status == use.status);
    CHECK(contains(outcome.out + outcome.err, use.prints));
  }
}

}  // namespace

TEST_CASE("run, check and WARPBOX_OPTIONS take the options of 0.1.0") {
  std::vector<Use> uses = {{"warpbox cc a.cu", ""}};
  const auto everywhere = [&](const std::string& options, const std::string& argument,
                              const std::string& prints, int status = 0) {
    uses.push_back({"warpbox run a.cu " + options + " -- " + argument, prints, status});
    uses.push_back({"warpbox check a.cu " + options + " -- " + argument, prints, status});
    uses.push_back({"WARPBOX_OPTIONS='" + options + "' ./a.out " + argument, prints, status});
  };
  everywhere("--gpu tiny --json /dev/stdout", "read", R"("gpu": "tiny")");
  everywhere("--gpu h200 --seed 9 --json /dev/stdout", "read", R"("seed": 9)");
  everywhere("--gpu gtx1080 --schedule hardware --json /dev/stdout", "read", R"("l1_hits": 1)");
  everywhere("--no-l1 --json /dev/stdout", "read", R"("l1_hits": 0)");
  everywhere("--schedule random --json /dev/stdout", "read", R"("schedule": "random")");
  everywhere("--schedule serial --jobs 3 --json /dev/stdout", "read", R"("schedule": "serial")");
  everywhere("--max-instructions 1000", "spin", "error[budget]", 66);
  everywhere("--check", "race", "error[race]", 66);
  everywhere("--check", "slip", "warning[api-error]");
  everywhere("--check --strict", "slip", "error[api-error]", 66);
  everywhere("--check --suppressions a.supp --suppressions races.supp", "race", "matches_nothing");
  everywhere("--check --sarif /dev/stdout", "race", R"("ruleId": "race")", 66);
  everywhere("--html /dev/stdout", "read", "</html>");
  everywhere("--trace /dev/stdout", "read", "traceEvents");
  everywhere("--stats", "read", "read_twice<<<1, 1>>>");
  everywhere("--timeline", "read", "SM 0");
  uses.push_back({"warpbox run a.cu --tsan -- race", "ThreadSanitizer: data race", 66});
  uses.push_back({"warpbox check a.cu --tsan -- race", "ThreadSanitizer: data race", 66});
  try_each(uses);
}

TEST_CASE("explore takes the options of 0.1.0") {
  const std::string explore = "warpbox explore a.cu --seeds 2 --json /dev/stdout ";
  try_each({
      {explore + "--seed 40 --jobs 1 --gpu tiny --no-l1 -- read", R"("seed": 40)"},
      {explore + "--schedule serial -- read", R"("schedule": "serial")"},
      {explore + "--max-instructions 1000 -- spin", R"("exit": 66)", 66},
      {explore + "--check -- race", R"("exit": 66)", 66},
      {explore + "--tsan -- race", R"("exit": 66)", 66},
      {explore + "--check --strict -- slip", R"("exit": 66)", 66},
      {explore + "--check --suppressions a.supp -- race", R"("count": 2)"},
  });
}

TEST_CASE("run, check and explore pass the options of 0.1.0 on to the compiler") {
  std::vector<Use> uses = {{"warpbox cc -lib seven.cu -o libseven.a", ""}};
  for (const std::string run : {"warpbox run ", "warpbox check ", "warpbox explore --seeds 1 "}) {
    uses.push_back({run + "settings.cu -I include -D GIVEN=4 -std=c++14 -O2",
                    "size 3, C++ 2014, given 4, optimised."});
    uses.push_back({run + "settings.cu -Iinclude -DGIVEN -U GIVEN -O0", "size 3, C++ 2017."});
    uses.push_back({run + "-rdc device.cu seven.cu", "number 7"});
  }
  uses.push_back({"warpbox run host.cpp seven.cu -Wall -O1 -O3", "unused", 7});
  uses.push_back({"warpbox run host.cpp -L . -l seven", "", 7});
  try_each(uses);
}

TEST_CASE("cc and env take the options of 0.1.0") {
  const std::string settings = "warpbox cc settings.cu -I include ";
  try_each({
      {settings + "-DGIVEN=4 -std=c++14 -O2 -g --run", "size 3, C++ 2014, given 4, optimised."},
      {settings + "-DGIVEN -UGIVEN -include given.h --default-stream per-thread -o b && ./b",
       "given 9, per thread."},
      {settings + "-Xcompiler -O2 -arch=sm_61 -gencode arch=compute_61,code=sm_61 -Xptxas -v --run",
       "optimised."},
      {settings + "-E", R"(C++ %ld", 3,)"},
      {settings + "-M", "stdio.h"},
      {settings + "-MM -MT target", "target: settings.cu"},
      {settings + "-c -MD && cat settings.d", "stdio.h"},
      {settings + "-c -MMD -MP -MF rules && cat rules", "\ninclude/size.h:"},
      {"warpbox cc -dc device.cu seven.cu && warpbox cc -dlink device.o seven.o -o link.o && "
       "warpbox cc device.o seven.o link.o --run",
       "number 7"},
      {"cp device.cu device.txt && warpbox cc -rdc=true -x cu device.txt seven.cu --run",
       "number 7"},
      {"warpbox cc -shared -Xcompiler -fPIC seven.cu -o libseven.so && "
       "warpbox cc host.cpp -L. -lseven -Xlinker -rpath,. --run",
       "", 7},
      {"warpbox cc -ptx fused.cu && cat fused.ptx", ".entry _Z1kff"},
      {"warpbox cc fused.cu --run", "1 left"},
      {"warpbox cc -fmad=false fused.cu --run", "0 left"},
      {"warpbox-nvcc -fsanitize=thread a.cu && ./a.out race", "ThreadSanitizer: data race", 66},
      {R"(warpbox env sh -c 'nvcc a.cu && ls "$CUDA_HOME/include" "$CUDA_PATH/lib64"')",
       "libcudart.so"},
  });
}

TEST_CASE("the commands of the course take the options of 0.1.0") {
  const std::string solved = " 4 workspace/lab04_lost_updates/exercise.cu ";
  const std::string starter = " 11 workspace/lab11_benign_race/exercise.cu ";
  try_each({
      {"warpbox start new 4 lab07 && ls new", "lab04_lost_updates\nlab07_histogram\n"},
      {"warpbox hint lost_updates --step 3", "Hint 3"},
      {"warpbox grade" + starter + "--seed 8 --verbose", "--seed 8 --test 3", 1},
      {"warpbox grade" + starter + "--test 2 --html a.html; cat a.html", "</html>"},
      {"warpbox grade 4 workspace --single --jobs 1 --confine bubblewrap,landlock,user,none",
       "workspace: 100/100"},
      {"WARPBOX_CONFINE=nothing warpbox grade" + solved, "nothing", 64},
      {"echo q | warpbox watch" + solved + "--seed 8 --confine none", "100/100"},
      {"warpbox new-lab one && ls one", "test.cpp"},
      {"warpbox new-lab two --program && cat two/lab.toml", R"(kind = "program")"},
      {"warpbox verify-lab two --seed 8 --seeds 2 --confine none", "seed 9"},
      {"touch w.deb && warpbox pack two a.zip --warpbox w.deb --confine none && unzip -l a.zip",
       ".deb"},
  });
}

TEST_CASE("the other commands and the variables are those of 0.1.0") {
  try_each({
      {"warpbox --version", "warpbox "},
      {"warpbox labs -h && warpbox run --help", "Usage: warpbox run"},
      {"warpbox gpus full.toml based.toml tiny", "based.toml"},
      {"warpbox gpus --show tiny", "\nsms = 2\n"},
      {"warpbox occupancy --threads 1024 --json", R"("blocks_per_sm": 2)"},
      {"warpbox doctor", "ThreadSanitizer"},
      {"warpbox clangd -I include -D GIVEN -std=c++20", "-DGIVEN"},
      {"warpbox completion bash && warpbox completion zsh", "_warpbox"},
      {"WARPBOX_LLVM=99 warpbox run a.cu", "99", 64},
      {"WARPBOX_CACHE_DIR=$PWD/kept WARPBOX_CACHE_MB=5 warpbox run one_block.cu && ls -d kept",
       "kept"},
  });
}
