// Lets one compiled program hold many small ones. `./program NAME` runs the scenario of that name.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Scenario {
  Scenario(const char* its_name, void (*its_body)()) : name(its_name), body(its_body), next(first) {
    first = this;
  }
  const char* name;
  void (*body)();
  Scenario* next;
  static inline Scenario* first = nullptr;
};

#define SCENARIO(name)                          \
  static void name();                           \
  static Scenario scenario_##name(#name, name); \
  static void name()

#define EXPECT(condition) \
  ((condition) ? (void)0 : (printf("line %d: not true: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) EXPECT((call) == cudaSuccess)

int main(int argc, char** argv) {
  for (Scenario* scenario = Scenario::first; scenario != nullptr; scenario = scenario->next) {
    if (argc == 1) puts(scenario->name);
    if (argc == 1 || strcmp(argv[1], scenario->name) != 0) continue;
    scenario->body();
    return 0;
  }
  return argc == 1 ? 0 : 2;
}
