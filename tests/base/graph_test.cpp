#include "base/graph.h"

#include <doctest/doctest.h>

using warpbox::base::reverse_postorder;
using Nodes = std::vector<std::uint32_t>;

TEST_CASE("a join comes after both of its branches") {
  CHECK(reverse_postorder({{2, 3}, {}, {1}, {1}}) == Nodes{0, 3, 2, 1});
}

TEST_CASE("a cycle is entered at its head, and what cannot be reached is left out") {
  CHECK(reverse_postorder({{2}, {2, 3}, {1}, {3}, {0}}) == Nodes{0, 2, 1, 3});
  CHECK(reverse_postorder({}).empty());
}
