// For tests that run CUDA kernels on a Gpu of their own.
#pragma once

#include <doctest/doctest.h>
#include <warpbox/buffer.h>
#include <warpbox/compile.h>

#include <algorithm>

namespace warpbox::testing {

inline constexpr Schedule kSchedules[] = {Schedule::Hardware, Schedule::Random, Schedule::Serial};

/// Source that is compiled once, when a test first needs it.
class Kernels {
 public:
  explicit Kernels(const char* source) noexcept : source_(source) {}

  const Kernel& operator[](const std::string& name) {
    if (!module_) module_ = compile_source(source_);
    return module_->kernel(name);
  }

  /// The number of the line that holds this text.
  std::uint32_t line(std::string_view text) const {
    const std::string_view source = source_;
    const std::size_t at = source.find(text);
    REQUIRE(at != std::string_view::npos);
    return 1 + std::count(source.begin(), source.begin() + at, '\n');
  }

 private:
  const char* source_;
  std::optional<Module> module_;
};

template <class T = int>
Buffer<T> zeros(Gpu& gpu, const std::string& name, std::size_t size = 1) {
  return Buffer<T>(gpu, name, std::vector<T>(size));
}

/// The findings as "error race; warning race", for comparing with what is expected.
inline std::string kinds(const Gpu& gpu) {
  std::string text;
  for (const Finding& finding : gpu.findings()) {
    if (!text.empty()) text += "; ";
    text.append(to_string(finding.severity)).append(" ").append(finding.kind);
  }
  return text;
}

inline Finding only_finding(const Gpu& gpu) {
  INFO(kinds(gpu));
  REQUIRE(gpu.findings().size() == 1);
  return gpu.findings()[0];
}

/// Whether the headline, a note or a help says this.
inline bool says(const Finding& finding, const std::string& part) {
  std::string text = finding.message;
  for (const std::string& note : finding.notes) text.append("\n").append(note);
  for (const std::string& help : finding.helps) text.append("\n").append(help);
  return text.find(part) != std::string::npos;
}

}  // namespace warpbox::testing
