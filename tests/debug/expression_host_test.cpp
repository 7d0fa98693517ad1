// The debugger's arithmetic against that of the compiler which builds this test.
#include <doctest/doctest.h>

#include <cmath>
#include <random>
#include <variant>

#include "expression_program.h"

// What these warn of is what is being tested.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wsign-compare"

namespace warpbox::test::host_arithmetic {
namespace {

using Number = std::variant<bool, signed char, unsigned char, short, unsigned short, int, unsigned,
                            long, unsigned long, long long, unsigned long long, float, double>;
constexpr const char* kTypeNames[] = {
    "bool",         "signed char", "unsigned char", "short",     "unsigned short",     "int",
    "unsigned int", "long",        "unsigned long", "long long", "unsigned long long", "float",
    "double"};

std::string typed_text(const Number& number) {
  const auto text = [](auto value) {
    return std::isnan(static_cast<double>(value)) ? "nan" : fmt::format("{}", value);
  };
  return fmt::format("{} {}", kTypeNames[number.index()], std::visit(text, number));
}

std::string typed_answer(const std::string& text, const ExpressionProgram& program) {
  try {
    const debug::Shown shown =
        debug::Expression(text, program.info, ExpressionProgram::kInLambda).show(program);
    return fmt::format("{} {}", shown.type, shown.value);
  } catch (const debug::Refusal& refusal) {
    return refusal.what();
  }
}

/// Nothing where C++ leaves it undefined.
template <class A, class B>
std::optional<Number> host_result(std::string_view mark, A a, B b) {
  using Common = decltype(a + b);
  if (mark == "?:") return a != 0 ? a : b;
  if (mark == "&&") return a != 0 && b != 0;
  if (mark == "||") return a != 0 || b != 0;
  if (mark == "!") return !a;
  if (mark == "cast") {
    if constexpr (std::is_floating_point_v<A> && std::is_integral_v<B>) {
      const bool fits = a >= static_cast<A>(std::numeric_limits<B>::min()) &&
                        a < static_cast<A>(std::numeric_limits<B>::max());
      if (!fits) return std::nullopt;
    }
    return static_cast<B>(a);
  }
  const auto x = static_cast<Common>(+a), y = static_cast<Common>(+b);
  if (mark == "<") return x < y;
  if (mark == "<=") return x <= y;
  if (mark == ">") return x > y;
  if (mark == ">=") return x >= y;
  if (mark == "==") return x == y;
  if (mark == "!=") return x != y;
  if constexpr (std::is_floating_point_v<Common>) {
    if (mark == "+") return x + y;
    if (mark == "-") return x - y;
    if (mark == "*") return x * y;
    if (mark == "/") return x / y;
  } else {
    // These wrap round, as a GPU does.
    Common result = 0;
    if (mark == "+") __builtin_add_overflow(x, y, &result);
    if (mark == "-") __builtin_sub_overflow(x, y, &result);
    if (mark == "*") __builtin_mul_overflow(x, y, &result);
    if (mark == "+" || mark == "-" || mark == "*") return result;
    if (mark == "&") return x & y;
    if (mark == "|") return x | y;
    if (mark == "^") return x ^ y;
    if (mark == "~") return ~static_cast<decltype(+a)>(a);
    const bool divides = y != 0 && (y != Common(-1) || x != std::numeric_limits<Common>::min());
    if (mark == "/" && divides) return x / y;
    if (mark == "%" && divides) return x % y;
    const auto count = static_cast<std::uint64_t>(+b);
    if (mark == "<<" && count < sizeof(+a) * 8) return +a << count;
    if (mark == ">>" && count < sizeof(+a) * 8) return +a >> count;
  }
  return std::nullopt;
}

struct Sample {
  std::string text;
  Number value;
};

class Sampler {
 public:
  explicit Sampler(ExpressionProgram& program) {
    for (int round = 0; round < 12; ++round) {
      [&]<class... T>(std::variant<T...> /*types*/) { (add_variable<T>(program), ...); }(Number());
    }
  }

  Sample sample(int depth) {
    constexpr std::string_view kMarks[] = {
        "+",  "-", "*",  "/",  "%",  "&",  "|",  "^",  "<<", ">>", "<",
        "<=", ">", ">=", "==", "!=", "&&", "||", "?:", "!",  "~",  "cast"};
    if (depth == 0) return variables_[random_() % variables_.size()];
    const Sample a = sample(depth - 1), b = sample(static_cast<int>(random_() % depth));
    const std::string_view mark = kMarks[random_() % std::size(kMarks)];
    const auto result =
        std::visit([&](auto x, auto y) { return host_result(mark, x, y); }, a.value, b.value);
    if (!result) return {a.text, a.value};
    if (mark == "?:") return {fmt::format("({0} ? {0} : {1})", a.text, b.text), *result};
    if (mark == "cast")
      return {fmt::format("({}){}", kTypeNames[result->index()], a.text), *result};
    if (mark == "!" || mark == "~") return {fmt::format("{}{}", mark, a.text), *result};
    return {fmt::format("({} {} {})", a.text, mark, b.text), *result};
  }

 private:
  template <class T>
  T random_value() {
    using Limits = std::numeric_limits<T>;
    switch (random_() % 5) {
      case 0: return Limits::lowest();
      case 1: return Limits::max();
      case 2: return static_cast<T>(static_cast<int>(random_() % 40) - 4);
      default:
        const auto bits = static_cast<std::int64_t>(random_());
        const std::int64_t whole = bits >> random_() % 64;
        return static_cast<T>(Limits::is_integer ? static_cast<T>(whole)
                                                 : static_cast<T>(whole) / 7);
    }
  }

  template <class T>
  void add_variable(ExpressionProgram& program) {
    using Kind = ExpressionProgram::Kind;
    const Kind kind = std::is_same_v<T, bool>       ? Kind::Bool
                      : std::is_floating_point_v<T> ? Kind::Float
                      : std::is_signed_v<T>         ? Kind::Signed
                                                    : Kind::Unsigned;
    const T value = random_value<T>();
    variables_.push_back({fmt::format("v{}", variables_.size()), value});
    const char* name = kTypeNames[variables_.back().value.index()];
    program.add_local(variables_.back().text,
                      program.add_type({.kind = kind, .name = name, .size = sizeof value}), value);
  }

  std::mt19937_64 random_{1};
  std::vector<Sample> variables_;
};

TEST_CASE("random expressions have the type and the value that the host's compiler gives them") {
  ExpressionProgram program;
  Sampler sampler(program);
  for (int i = 0; i < 6000; ++i) {
    const Sample sample = sampler.sample(1 + i % 3);
    CAPTURE(sample.text);
    REQUIRE(typed_answer(sample.text, program) == typed_text(sample.value));
  }
}

#define CHECK_AS_HOST(...) CHECK(typed_answer(#__VA_ARGS__, program) == typed_text(__VA_ARGS__))

TEST_CASE("literals have the type and the value that the host's compiler gives them") {
  const ExpressionProgram program;
  CHECK_AS_HOST(2147483647);
  CHECK_AS_HOST(2147483648);
  CHECK_AS_HOST(-2147483648);
  CHECK_AS_HOST(0x80000000);
  CHECK_AS_HOST(0x100000000);
  CHECK_AS_HOST(0xFFFFFFFFFFFFFFFF);
  CHECK_AS_HOST(0x8000000000000000LL);
  CHECK_AS_HOST(4294967296u);
  CHECK_AS_HOST(037777777777);
  CHECK_AS_HOST(0b101 + 0);
  CHECK_AS_HOST(1'000L);
  CHECK_AS_HOST(7LLU);
  CHECK_AS_HOST(0x1f);
  CHECK_AS_HOST(.5 + 5. + 09.5);
  CHECK_AS_HOST(1e-3F);
  CHECK_AS_HOST(1E+3);
  CHECK_AS_HOST(0x1.8p-2f);
  CHECK_AS_HOST(16777217.0000000001f);
  CHECK_AS_HOST('a' + '\0' + '\'' + '\\' + '\101' + '\x7f' + '"');
}

TEST_CASE("operators bind as they do for the host's compiler") {
  const ExpressionProgram program;
  CHECK_AS_HOST(2 + 3 * 4 - 10 / 3 % 2);
  CHECK_AS_HOST(100 - 10 - 1);
  CHECK_AS_HOST(1 << 2 + 1);
  CHECK_AS_HOST(5 < 1 << 3);
  CHECK_AS_HOST(0 == 1 < 0);
  CHECK_AS_HOST(6 & 2 == 2);
  CHECK_AS_HOST(6 ^ 3 & 1);
  CHECK_AS_HOST(1 | 1 ^ 1);
  CHECK_AS_HOST(false && false | true);
  CHECK_AS_HOST(true || true && false);
  CHECK_AS_HOST(false || true ? 2 : 3.0f);
  CHECK_AS_HOST(true ? 1 : false ? 2 : 3);
  CHECK_AS_HOST(-2 * -3 + ~1 + !0);
  CHECK_AS_HOST(-(unsigned short)1 + -1u + -0.0);
  CHECK_AS_HOST((short)65535 + 1);
  CHECK_AS_HOST(sizeof 1.0 + 1);
  CHECK_AS_HOST(-1 < 1u);
}

#undef CHECK_AS_HOST

}  // namespace
}  // namespace warpbox::test::host_arithmetic

#pragma GCC diagnostic pop
