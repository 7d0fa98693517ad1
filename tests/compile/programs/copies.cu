#include "expect.h"

struct Padded {
  char tag;
  double value;
};
struct Large {
  int values[100];
};
struct Flags {
  unsigned low : 3, high : 9;
};

__device__ Large larges[2];

__device__ Padded make(char tag) {
  Padded made;
  made.tag = tag;
  made.value = tag / 2.0;
  return made;
}

__global__ void copy(Padded* padded, Flags* flags, Large argument, int three) {
  padded[0] = make(three);
  padded[1] = padded[0];
  EXPECT(padded[1].tag == 3 && padded[1].value == 1.5);

  flags->high = 300;
  EXPECT(flags->high == 300);

  larges[0] = argument;
  larges[1] = larges[0];
  EXPECT(larges[1].values[99] == 99 && argument.values[three] == 3);

  char text[12] = "abcdefgh";
  memcpy(text + 8, text, three);
  EXPECT(text[10] == 'c' && text[11] == 0);
  memset(text + 1, 0xfe, three);
  EXPECT(text[0] == 'a' && text[3] == (char)0xfe && text[4] == 'e');

  int zeros[70] = {}, table[] = {5, 6, 7, 8};
  EXPECT(zeros[three + 66] == 0 && table[three] == 8);

  int* values = larges[0].values;
  __builtin_memmove(values + 1, values, three * sizeof(int));
  EXPECT(values[1] == 0 && values[3] == 2 && values[4] == 4);
  __builtin_memmove(values + 10, values + 11, 40 * sizeof(int));
  EXPECT(values[10] == 11 && values[49] == 50 && values[50] == 50);
}

int main() {
  Padded* padded;
  Flags* flags;
  cudaMalloc(&padded, 2 * sizeof(Padded));
  cudaMalloc(&flags, sizeof(Flags));
  Large large;
  for (int i = 0; i < 100; i++) large.values[i] = i;
  copy<<<1, 1>>>(padded, flags, large, 3);
  return finish();
}
