#include "base/graph.h"

#include <algorithm>

namespace warpbox::base {

std::vector<std::uint32_t> reverse_postorder(const Successors& graph) {
  if (graph.empty()) return {};
  struct Visit {
    std::uint32_t node = 0, edges_followed = 0;
  };
  // A stack of our own: a generated function can have more blocks than recursion has room for.
  std::vector<Visit> path(1);
  std::vector<bool> seen(graph.size());
  seen[0] = true;
  std::vector<std::uint32_t> order;
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.edges_followed == graph[visit.node].size()) {
      order.push_back(visit.node);
      path.pop_back();
    } else if (const std::uint32_t to = graph[visit.node][visit.edges_followed++]; !seen[to]) {
      seen[to] = true;
      path.push_back({.node = to});
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace warpbox::base
