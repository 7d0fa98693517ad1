// An instruction's name and modifiers, such as `ld.global.v2.f32`.
//
// The decoder takes each modifier that it honours. One that is left over makes the instruction
// unsupported, so none is ever ignored by accident.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>

#include "ptx/limits.h"
#include "ptx/types.h"

namespace warpbox::ptx {

class Mnemonic {
 public:
  explicit Mnemonic(std::string_view text) : text_(text) {
    for (std::size_t start = 0; start < text.size();) {
      const std::size_t end = std::min(text.find('.', start), text.size());
      std::string_view part = text.substr(start, end - start);
      while (!part.empty() && part.back() <= ' ') part.remove_suffix(1);
      if (count_ == modifiers_.size()) refuse();
      (start == 0 ? name_ : modifiers_[count_++]) = part;
      start = end + 1;
    }
  }

  std::string_view name() const { return name_; }
  std::string_view text() const { return text_.substr(0, 80); }

  bool take(std::string_view modifier) {
    for (std::size_t index = 0; index < count_; ++index) {
      if (modifiers_[index] == modifier) {
        remove(index);
        return true;
      }
    }
    return false;
  }

  /// Takes one of these if it is there, and returns its place in the list.
  std::optional<unsigned> take_any(std::initializer_list<std::string_view> choices) {
    for (unsigned index = 0; index < choices.size() && count_ > 0; ++index) {
      if (take(choices.begin()[index])) return index;
    }
    return std::nullopt;
  }

  unsigned take_one(std::initializer_list<std::string_view> choices) {
    const auto choice = take_any(choices);
    if (!choice) refuse();
    return *choice;
  }

  /// A modifier, and what it stands for.
  template <class Meaning>
  using Meanings = std::initializer_list<std::pair<std::string_view, Meaning>>;

  /// Takes one of these if it is there, and returns what it stands for.
  template <class Meaning>
  std::optional<Meaning> take_any_of(Meanings<Meaning> choices) {
    for (const auto& [modifier, meaning] : choices) {
      if (take(modifier)) return meaning;
    }
    return std::nullopt;
  }

  template <class Meaning>
  Meaning take_one_of(Meanings<Meaning> choices) {
    const auto meaning = take_any_of<Meaning>(choices);
    if (!meaning) refuse();
    return *meaning;
  }

  /// Takes the first type that is left.
  Type take_type() {
    for (std::size_t index = 0; index < count_; ++index) {
      if (const auto type = type_named(modifiers_[index])) {
        remove(index);
        return *type;
      }
    }
    refuse();
  }

  void ignore_rest() { count_ = 0; }
  void finish() const { require(count_ == 0); }
  void require(bool condition) const {
    if (!condition) refuse();
  }
  [[noreturn]] void refuse() const {
    throw Refusal("the PTX instruction `" + std::string(text()) + "` is not supported");
  }

 private:
  void remove(std::size_t index) {
    std::copy(modifiers_.begin() + index + 1, modifiers_.begin() + count_,
              modifiers_.begin() + index);
    --count_;
  }

  std::string_view text_, name_;
  std::array<std::string_view, 10> modifiers_;
  std::size_t count_ = 0;
};

}  // namespace warpbox::ptx
