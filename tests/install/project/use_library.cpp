#include <warpbox/compile.h>
#include <warpbox/gpu.h>

#include <iostream>

int main() {
  const warpbox::Module module = warpbox::compile_module({"add.cu"});
  warpbox::Gpu gpu({.check = true});
  const warpbox::DevicePointer total = gpu.allocate(sizeof(int));
  gpu.fill(total, 0, sizeof(int));
  gpu.launch(module.kernel("add_five"), {{4}, {64}}, std::as_bytes(std::span(&total, 1)));
  std::cout << gpu.findings().size() << " finding: " << gpu.findings().at(0).kind << "\n";
}
