// What expressions give, and what their refusals say.
#include <doctest/doctest.h>

#include "base/strings.h"
#include "expression_program.h"

namespace warpbox::test::expressions {
namespace {

using debug::Expression;
using Where = std::optional<std::uint32_t>;
using Cases = std::vector<std::pair<std::string, std::string>>;

constexpr Where kKernel = ExpressionProgram::kInKernel;

const ExpressionProgram& program() {
  static const ExpressionProgram instance;
  return instance;
}

Expression parse(std::string_view text, Where where = kKernel) {
  return {text, program().info, where};
}

std::string answer(std::string_view text, Where where = kKernel) {
  try {
    return parse(text, where).show(program()).value;
  } catch (const debug::Refusal& refusal) {
    return fmt::format("refused: {}", refusal.what());
  }
}

void check_values(const Cases& cases, Where where = kKernel) {
  for (const auto& one : cases) {
    CAPTURE(one.first);
    CHECK(answer(one.first, where) == one.second);
  }
}

void check_refusals(const Cases& cases, Where where = kKernel) {
  for (const auto& one : cases) {
    const std::string said = answer(one.first, where);
    CAPTURE(one.first.substr(0, 80));
    CAPTURE(said);
    CHECK(said.starts_with("refused: "));
    CHECK(base::contains(said, one.second));
  }
}

std::string repeated(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST_CASE("each kind of value is shown in its own way") {
  check_values({{"n", "200"},
                {"ready", "true"},
                {"'A'", "65 'A'"},
                {"'\\n'", "10 '\\n'"},
                {"'\\xff'", "-1 '\\377'"},
                {"(uint8_t)65", "65"},
                {"0.1f", "0.1"},
                {"(double)0.1f", "0.10000000149011612"},
                {"0.0 / 0", "nan"},
                {"h", "0.1"},
                {"(half)8192", "8192"},
                {"colour", "Blue"},
                {"(Colour)7", "7"},
                {"p", "{x = 1, y = 2.5}"},
                {"m", "{{1, 2, 3}, {4, 5, 6}}"},
                {"dynamic", "{10, 20, 30}"},
                {"flags", "{low = 5, mid = -2, whole = 1065353216, part = 1}"},
                {"alias", "200"},
                {"threadIdx", "{x = 5, y = 1, z = 0}"},
                {"in + 4", "0x10010 (`d_in` + 16)"},
                {"in - 1", "0xfffc"},
                {"none", "0x0"},
                {"dangling", "{next = <cannot be read>}"}});
  CHECK(answer("word").ends_with("(`literal` + 0) \"hi\\n\""));
}

TEST_CASE("a large or endless value is cut short") {
  CHECK(answer("in[0]@256").ends_with(" 198.5, 199.5, ... 56 more}"));
  CHECK(answer("*(float(*)[4][64])in").ends_with(" 199.5, ... 56 more}}"));
  CHECK(answer("*(float(*)[128][2])in").ends_with(" {198.5, 199.5}, ... 28 more}"));
  CHECK(base::contains(answer("ring"), "{next = {next = {...}}}"));
}

TEST_CASE("a format applies to every number in the value") {
  check_values({{"/x m[1]", "{0x4, 0x5, 0x6}"},
                {"/x -1", "0xffffffff"},
                {"/x 1.0f", "0x3f800000"},
                {"/t t", "100101"},
                {"/u -1", "4294967295"},
                {"/d 4294967295u", "-1"},
                {"/d colour", "2"},
                {"/d p", "{x = 1, y = 2}"},
                {"/c 66", "66 'B'"},
                {"/x(in)", "0x10000"}});
  check_refusals({{"/q n", "`/q` is not a format"}, {"/x", "an expression is missing"}});
}

TEST_CASE("fields, elements and pointers are followed as in C") {
  check_values({{"m[1][2]", "6"},
                {"**m + *m[1]", "5"},
                {"(*(m + 1))[1]", "5"},
                {"1[m][0]", "4"},
                {"in[t]", "37.5"},
                {"(in + 4)[-1]", "3.5"},
                {"*(2 + in)", "2.5"},
                {"&in[9] - in", "9"},
                {"in - &in[9]", "-9"},
                {"&m[2] - m", "2"},
                {"q->y + (*q).x + q.x", "4.5"},
                {"points->x + points[1].y", "5"},
                {"q == &p && none == nullptr && none == NULL && !none && q != 0", "true"},
                {"in == 0x10000", "true"},
                {"&alias == &n", "true"},
                {"flags.low - 6", "-1"},
                {"colour - 3", "-1"},
                {"(ready ? points[1] : p).x", "3"},
                {"(ready ? q : nullptr)->x", "1"},
                {"m[0][1]@4", "{2, 3, 4, 5}"},
                {"*in@u - 1", "{0.5, 1.5}"},
                {"blockIdx.x * blockDim.x + threadIdx.x + gridDim.x * warpSize", "325"}});
}

TEST_CASE("what is not needed is not evaluated") {
  check_values({{"none && none->x", "false"},
                {"!none or none->x", "true"},
                {"ready ? 1 : 1 / 0", "1"},
                {"sizeof none->y + sizeof m[9]", "16"},
                {"(long)&none->y", "4"}});
}

TEST_CASE("casts know built-in types, the program's own, and template arguments") {
  check_values({{"(unsigned char)300", "44"},
                {"(long unsigned int)-1", "18446744073709551615"},
                {"(float(t) / 2)", "18.5"},
                {"(unsigned)-1", "4294967295"},
                {"static_cast<T>(65537)", "1"},
                {"(std::uint32_t)-1 == (const uint32_t)-1", "true"},
                {"(real)1 / 4 + (REAL)1", "1.25"},
                {"((const Point* __restrict__)q)->x", "1"},
                {"((struct geo::Point*)in)[1].y", "3.5"},
                {"reinterpret_cast<Box<unsigned int>*>(&n)->item", "200"},
                {"static_cast<Box<unsigned int>>(box)", "{item = 8}"},
                {"reinterpret_cast<float&>(flags.whole)", "1"},
                {"((float(*)[16])raw)[2][1]", "33.5"},
                {"sizeof(T) + sizeof(int[TILE][2]) + sizeof(char*) + sizeof(alias)", "46"},
                {"sizeof m / sizeof(m[0])", "2"}});
  for (const auto& one : Cases{{"&m[0]", "int (*)[3]"},
                               {"&in", "float **"},
                               {"m", "int[2][3]"},
                               {"m[0]@2", "int[2][3]"},
                               {"alias", "int"},
                               {"h * h", "__half"},
                               {"h * 2", "float"},
                               {"sqrt(2.0f)", "float"},
                               {"sqrt(2)", "double"},
                               {"+colour", "int"}}) {
    CHECK(parse(one.first).show(program()).type == one.second);
  }
}

TEST_CASE("what C leaves undefined has the GPU's result, or is refused") {
  check_values({{"INT_MIN / -1", "-2147483648"},
                {"(1ll << 63) / -1", "-9223372036854775808"},
                {"(1ll << 63) % -1", "0"},
                {"INT_MAX + 1", "-2147483648"},
                {"abs(INT_MIN)", "-2147483648"},
                {"(int)1e30", "2147483647"},
                {"(long)-INFINITY", "-9223372036854775808"},
                {"(size_t)1e30", "18446744073709551615"},
                {"(unsigned)-2.5", "0"},
                {"(int)(0.0 / 0)", "0"},
                {"(float)1e300", "inf"}});
  check_refusals({{"1 + n / (t - 37)", "`n / (t - 37)` divides by zero"},
                  {"1u << 32", "shifts by 32, and C defines only 0 to 31"},
                  {"1 >> -1", "shifts by -1"}});
}

TEST_CASE("a few of the library's functions can be called") {
  check_values({{"min(t, n) + std::max(-1, -2)", "36"},
                {"min(-1, u)", "3"},
                {"max(0.0f / 0, 1)", "1"},
                {"abs(-2.5) + fabsf(-1) + sqrtf(16)", "7.5"},
                {"isnan(sqrt(-1)) && !isnan(1) && isinf(1 / 0.0)", "true"},
                {"__popc(-1) + __popcll(-1)", "96"}});
  check_refusals({{"min(1)", "`min` takes 2 arguments, not 1"}, {"abs()", "1 argument, not 0"}});
}

TEST_CASE("a function of the program's is not taken for the library's of that name") {
  ExpressionProgram own;
  own.info.functions.push_back({.name = "max<int>"});
  own.info.functions.push_back({.name = "Box<int>::min"});
  CHECK(Expression("min(1, 2)", own.info, kKernel).show(own).value == "1");
  CHECK_THROWS_AS(Expression("max(1, 2)", own.info, kKernel), debug::Refusal);
}

TEST_CASE("a name means what it means in the source") {
  check_values({{"t", "37"},
                {"::t", "-1"},
                {"geo::scale + scale + kSides", "8"},
                {"text::count", "2"},
                {"Box<unsigned int>::kSize", "9"},
                {"box.kSize + Box<uint32_t>::kSize + Box<unsigned>::kSize", "27"},
                {"Row<T, kSides>::kBytes + Row<short, 3>::kBytes", "12"},
                {"colour == Blue && Colour::Green < colour", "true"}});
  check_values({{"t", "-1"}, {"threadIdx.y", "1"}}, std::nullopt);
  check_values({{"sides", "6"}, {"by", "2"}, {"this->by", "99"}, {"count", "1"}},
               ExpressionProgram::kInMethod);
  check_values({{"sides", "6"}, {"by", "2"}, {"*this", "{sides = 6, by = 99}"}},
               ExpressionProgram::kInLambda);
}

TEST_CASE("of two files' globals with one name, a function sees its own file's") {
  ExpressionProgram two;
  two.info.globals.push_back(two.info.variables.size());
  two.info.variables.push_back({.name = "geo::kSides",
                                .type = two.info.type_names["real"],
                                .storage = ExpressionProgram::Storage::Known,
                                .unit = 1});
  two.info.functions[0].unit = 1;
  CHECK(Expression("kSides", two.info, kKernel).show(two).value == "0");
  CHECK(Expression("kSides", two.info, ExpressionProgram::kInMethod).show(two).value == "3");
}

TEST_CASE("macros are expanded as tokens, unless a variable has the name") {
  check_values({{"HALO * 2", "6"}, {"AREA * 2", "32"}, {"NOTHING n", "200"}});
  check_values({{"n", "1024"}}, ExpressionProgram::kInMethod);
  check_refusals(
      {{"BROKEN", "in the macro `BROKEN`, there is no `nowhere`"}, {"SELF", "there is no `SELF`"}});
}

TEST_CASE("an unknown name is explained") {
  check_refusals({{"threadidx.x", "did you mean `threadIdx`?"},
                  {"pionts[0]", "did you mean `points`?"},
                  {"(flaot)n", "did you mean `float`?"},
                  {"static_cast<Pont*>(raw)", "`Pont` is not a type"},
                  {"h_out", "if it is a variable of the host, the debugger cannot see it"},
                  {"later", "`later` is not in scope yet: line 16 declares it"},
                  {"now", "line 14 declares it, and has still to run"},
                  {"gone", "`gone` is not in scope any more: line 13"},
                  {"by", "it is a variable of `geo::Shape::grow`"},
                  {"count", "`geo::count` and `text::count`"},
                  {"p.z", "`p` has no field `z`; it has `x` and `y`"},
                  {"flags.lwo", "did you mean `low`?"},
                  {"Colour", "`Colour` is a type"}});
}

TEST_CASE("nothing can be changed or called") {
  check_refusals({{"t = 3", "did you mean `==`?"},
                  {"ready && (t = 3)", "did you mean `==`?"},
                  {"t++", "`++` would change a value"},
                  {"--t", "`--` would change a value"},
                  {"t += 1", "`+=` would change a value"},
                  {"blur<short>(in, n)", "cannot call `blur`"},
                  {"q->size()", "cannot call `q->size`"},
                  {"IDX(1, 2)", "`IDX` is no function that the debugger can call"}});
}

TEST_CASE("a mistyped expression is refused at the place where it goes wrong") {
  check_refusals({{" ", "an expression is missing"},
                  {"t +", "a value is missing after `t +`"},
                  {"in[t", "`]` is missing after `in[t`"},
                  {"(t + 1]", "expected `)` after `(t + 1`, but found `]`"},
                  {"t)", "the `)` after `t` closes nothing"},
                  {"t n", "expected an operator after `t`, but found `n`"},
                  {"t, n", "one expression at a time"},
                  {"t;", "needs no `;`"},
                  {"t # 1", "`#` has no meaning"},
                  {"'ab'", "is not one character"},
                  {"'a", "lacks its closing"},
                  {"word == \"hi\"", "a string cannot be used"},
                  {"12ab", "`12ab` is not a number"},
                  {"09", "octal"},
                  {"2f", "`2.0f`"},
                  {"99999999999999999999", "does not fit in 64 bits"},
                  {"(short char)1", "`short char` is not a type"}});
}

TEST_CASE("an operand of the wrong type is named") {
  check_refusals({{"threadIdx == 3", "name a field, as in `threadIdx.x`"},
                  {"m[0] == 3", "name an element, as in `m[0][0]`"},
                  {"in > 0.5", "name an element, as in `in[0]`"},
                  {"in[1.5]", "`[]` needs an integer, but `1.5` has type `double`"},
                  {"p.y % 2", "`%` needs an integer"},
                  {"n[0]", "needs an array or a pointer"},
                  {"*n", "`*` needs a pointer"},
                  {"n.x", "only a struct has fields"},
                  {"raw[1]", "cast it first"},
                  {"in - q", "pointers of different types"},
                  {"ready ? p : 1", "chooses between different types"},
                  {"&(n + 1)", "has no address"},
                  {"&threadIdx", "has no address"},
                  {"&flags.low", "is a bit-field"},
                  {"(float)in", "no cast gives `float`"},
                  {"sizeof dynamic", "has no size"},
                  {"(int(*)[n])raw", "must be a constant"},
                  {"in@4", "as in `in[0]@4`"}});
}

TEST_CASE("a bad index is refused with the bounds") {
  check_refusals({{"m[0][3]", "index 3 is outside `m[0]`, whose indices go from 0 to 2"},
                  {"m[-1]", "index -1 is outside `m`"},
                  {"points[u - 4].x", "index 4294967295 is outside `points`"},
                  {"in[256]", "index 256 is past the end of `in`, whose last index is 255"},
                  {"in[n + 100] > 0", "index 300 is past the end of `in`"},
                  {"dynamic[3]", "whose last index is 2"},
                  {"in[-1]", "`in[-1]` cannot be read: no variable is there"},
                  {"*(Point*)&n", "it has 8 bytes, and its variable or allocation ends after 4"},
                  {"none->x", "`none` is a null pointer"},
                  {"in[250]@7", "asks for 7 elements, but from `in[250]` on there are 6"},
                  {"in[0]@-1", "asks for -1 elements"}});
}

TEST_CASE("length and depth are limited") {
  CHECK(answer(repeated("(", 90) + "1" + repeated(")", 90)) == "1");
  CHECK(answer(repeated("1+", 400) + "1") == "401");
  check_refusals({{repeated("(", 4000), "nested more than 100 deep"},
                  {repeated("!", 4000), "nested more than 100 deep"},
                  {repeated("(int)", 800), "nested more than 100 deep"},
                  {repeated("1?1:", 1000), "nested more than 100 deep"},
                  {repeated("1+", 2000) + "1", "more than 500 operations deep"},
                  {repeated("1", 5000), "the limit is 4,096"},
                  {"sizeof(int[1ll << 40][1ll << 40])", "larger than any memory"}});
  ExpressionProgram wordy;
  wordy.info.macros.push_back({"M0", ""});
  for (int i = 1; i <= 100; ++i) {
    wordy.info.macros.push_back({fmt::format("M{}", i), fmt::format("M{0} M{0}", i - 1)});
  }
  CHECK_THROWS_WITH(Expression("M60", wordy.info, kKernel),
                    "the macros make this expression longer than 4,096 tokens");
  CHECK_THROWS_WITH(Expression("M100", wordy.info, kKernel),
                    "the macro `M100` goes through more than 64 others");
}

TEST_CASE("each member has an expression that gives it again") {
  for (const char* text : {"p", "m", "q", "*q", "SECOND", "flags", "/x points", "in[3]@2", "ring",
                           "dynamic", "blockDim", "derived", "(int*)&p", "ready ? p : points[1]"}) {
    CAPTURE(text);
    const std::vector<debug::Shown> members = parse(text).members(program(), 0, 100);
    CHECK(!members.empty());
    CHECK(members.size() == parse(text).show(program()).members);
    for (const debug::Shown& member : members) {
      const debug::Shown again = parse(member.expression).show(program());
      CHECK(member.value == again.value);
      CHECK(member.type == again.type);
      CHECK(member.members == again.members);
    }
  }
}

TEST_CASE("a pointer's members are the elements to the end of its allocation") {
  const Expression tail = parse("in + 6");
  CHECK(tail.show(program()).members == 250);
  CHECK(tail.show(program()).is_array);
  const std::vector<debug::Shown> last = tail.members(program(), 248, 10);
  REQUIRE(last.size() == 2);
  CHECK(last[1].name == "[249]");
  CHECK(last[1].value == "255.5");
  CHECK(tail.members(program(), 3, 4).size() == 4);
  CHECK(parse("none").show(program()).members == 0);
  CHECK(parse("raw").show(program()).members == 0);
}

TEST_CASE("a place is the bytes of an element, and others can be shown in their stead") {
  CHECK(parse("in[t]").place(program()).address == 0x10000 + 37 * 4);
  CHECK(parse("in[t]").place(program()).bytes == 4);
  CHECK(parse("in[t]@3").place(program()).bytes == 12);
  CHECK(parse("dynamic").place(program()).bytes == 12);
  CHECK(parse("flags.mid").place(program()).bytes == 2);
  for (const char* text : {"t + 1", "threadIdx.x", "kSides", "m[2]", "in[256]"}) {
    CHECK_THROWS_AS(parse(text).place(program()), debug::Refusal);
  }
  const std::array numbers{-8, 9};
  const auto bytes = std::as_bytes(std::span(numbers));
  CHECK(parse("m[0][t]").show_bytes(bytes.first(4), program()) == "-8");
  CHECK(parse("m[0][0]@2").show_bytes(bytes, program()) == "{-8, 9}");
  CHECK(parse("flags.mid").show_bytes(bytes.first(2), program()) == "-1");
}

TEST_CASE("a condition is true if it is not zero") {
  CHECK(parse("t == 37 && in[t] > 1").is_true(program()));
  CHECK(parse("0.5").is_true(program()));
  CHECK(!parse("-0.0f").is_true(program()));
  CHECK(!parse("none").is_true(program()));
  CHECK_THROWS_AS(parse("p").check_condition(), debug::Refusal);
  CHECK_THROWS_AS(parse("m").is_true(program()), debug::Refusal);
}

TEST_CASE("a block is ruled out only if its indices settle the condition") {
  const auto may = [](const char* text) { return parse(text).may_be_true_in_block(program()); };
  CHECK(!may("blockIdx.x == 3 && none->x > 0"));
  CHECK(!may("t > 0 && (blockIdx.x == 3 || blockIdx.x == kSides + 1)"));
  CHECK(!may("!(blockIdx.x == 2 || t > 0)"));
  CHECK(may("blockIdx.x * blockDim.x + threadIdx.x == 95 && threadIdx.y == 0"));
  CHECK(may("blockIdx.x == 2 && t < 0"));
  CHECK(may("blockIdx.x == 3 || t < 0"));
  CHECK(may("!(blockIdx.x == 2 && t > 0)"));
  CHECK(may("1 / blockIdx.y == 5"));
}

TEST_CASE("completion offers fields after a dot, and names elsewhere") {
  for (const auto& one : Cases{{"p.", "x y"},
                               {"2 * (int)q->", "x y"},
                               {"/x in[points[t - 1].", "x y"},
                               {"ring.next.n", "next"},
                               {"flags.", "low mid part whole"},
                               {"t + thr", "threadIdx"},
                               {"TI", "TILE"},
                               {"geo::s", "scale"},
                               {"Colour::", "Blue Green Red"},
                               {"lat", ""},
                               {"nothing.", ""},
                               {"1.", ""}}) {
    CAPTURE(one.first);
    CHECK(base::join(debug::completions(one.first, program().info, kKernel), " ") == one.second);
  }
}

}  // namespace
}  // namespace warpbox::test::expressions
