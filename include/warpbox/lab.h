// What a lab's test.cpp is written with. docs/writing-labs.md has the whole format.
//
//   TEST_CASE("every value is doubled") {
//     run_trials([](Trial& trial) {
//       std::vector<int> values = trial.random(1000, -99, 99);
//       auto data = trial.buffer("data", values);
//       trial.launch("twice", Shape::covering(1000, 256), data, 1000);
//       for (int& value : values) value *= 2;
//       trial.expect(data, values);
//     });
//   }
//
// A test states only the right results. Every trial also fails on a wrong signature, a finding, a
// changed input, or a cost above the budget that lab.toml gives its test.
#pragma once

#define DOCTEST_CONFIG_SUPER_FAST_ASSERTS
#include <doctest/doctest.h>
#include <warpbox/buffer.h>

namespace warpbox::lab {

using warpbox::Buffer;
using warpbox::Dim3;
using warpbox::LaunchStats;
using warpbox::Shape;

/// One run of the submission's kernels: a fresh GPU with every checker on, one schedule, and
/// inputs that follow from the seed. A failed check ends the trial and its test.
class Trial {
 public:
  struct State;
  explicit Trial(State& state) : state_(state) {}

  /// A seeded integer from `low` to `high`, both included.
  int random(int low, int high) { return static_cast<int>(random_integer(low, high)); }

  /// `count` seeded values of the type of `low` and `high`, both included.
  template <class T>
  std::vector<T> random(std::size_t count, T low, T high) {
    std::vector<T> values(count);
    for (T& value : values) {
      if constexpr (std::is_integral_v<T>) {
        value = static_cast<T>(random_integer(low, high));
      } else {
        value = static_cast<T>(low + (high - low) * random_fraction());
      }
    }
    return values;
  }

  /// The numbers from 0 to `count - 1` in a seeded order.
  std::vector<int> permutation(std::size_t count);

  /// An array that the kernels must leave as it is.
  template <class T>
  Buffer<const T> input(const std::string& name, const std::vector<T>& values) {
    Buffer<const T> array(gpu(), name, values);
    describe(name, values.size(), numbers(values));
    protect(name, array.address(), values.size(), sizeof(T));
    return array;
  }

  /// An array that starts with these values, for the kernels to change.
  template <class T>
  Buffer<T> buffer(const std::string& name, const std::vector<T>& values) {
    describe(name, values.size(), numbers(values));
    return Buffer<T>(gpu(), name, values);
  }

  /// An array that the kernels must write before they read it.
  template <class T>
  Buffer<T> output(const std::string& name, std::size_t size) {
    return Buffer<T>::uninitialized(gpu(), name, size);
  }

  /// Runs the submission's kernel of this name. The arguments' types are its required signature.
  template <class... Arguments>
  LaunchStats launch(const std::string& kernel, const Shape& shape, const Arguments&... arguments) {
    return launch_with(kernel, shape, {Argument(arguments)...});
  }

  /// For a launch of a few threads: an order for each way in which it can end, to give as the
  /// `order` of a Shape. It changes no buffer. A search that is too long gives those found so far.
  template <class... Arguments>
  std::vector<std::string> orders(const std::string& kernel, const Shape& shape,
                                  const Arguments&... arguments) {
    return orders_with(kernel, shape, {Argument(arguments)...});
  }

  /// Each element must be within `tolerance` times the larger of 1 and its expected magnitude.
  template <class T>
  void expect(const Buffer<T>& array, const std::vector<typename Buffer<T>::Value>& expected,
              double tolerance = 0) {
    expect(array.name(), array.read(), expected, tolerance);
  }

  /// The same for values that the test derived, such as a sorted copy of a buffer.
  template <class T>
  void expect(const std::string& name, const std::vector<T>& actual, const std::vector<T>& expected,
              double tolerance = 0) {
    static_assert(std::is_arithmetic_v<T>, "compare a struct member by member");
    compare(name, numbers(actual), numbers(expected), tolerance);
  }

  /// Any other demand, on results or on statistics. The student reads `problem` if it is not met.
  void require(bool met, const std::string& problem);

  Gpu& gpu();

 private:
  /// Wide enough to hold every integer and floating-point value exactly.
  using Numbers = std::vector<long double>;

  template <class T>
  static Numbers numbers(const std::vector<T>& values) {
    if constexpr (std::is_arithmetic_v<T>) {
      return Numbers(values.begin(), values.end());
    } else {
      return {};
    }
  }

  std::int64_t random_integer(std::int64_t low, std::int64_t high);
  double random_fraction();
  void describe(const std::string& name, std::size_t size, const Numbers& values);
  void protect(const std::string& name, DevicePointer address, std::size_t size,
               std::size_t element_bytes);
  LaunchStats launch_with(const std::string& kernel, const Shape& shape,
                          const std::vector<Argument>& arguments);
  std::vector<std::string> orders_with(const std::string& kernel, const Shape& shape,
                                       const std::vector<Argument>& arguments);
  void compare(const std::string& name, const Numbers& actual, const Numbers& expected,
               double tolerance);

  State& state_;
};

/// Runs `body` once for each schedule of the current test, each time on other inputs.
/// Does nothing once that test has failed.
void run_trials(const std::function<void(Trial&)>& body);

}  // namespace warpbox::lab
