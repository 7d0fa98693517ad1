// One mistake per scenario. Tests find the lines by the names in the comments.
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

__global__ void set(int* v, int value) {
  v[blockIdx.x * blockDim.x + threadIdx.x] = value;  // @set
}
__global__ void add_five(int* v) {
  v[0] += 5;  // @add_five
}

static int host[64];

static int* ten_ints() {
  int* d_v;
  OK(cudaMalloc(reinterpret_cast<void**>(&d_v), 10 * sizeof(int)));  // @ten_ints
  OK(cudaMemset(d_v, 0, 10 * sizeof(int)));
  return d_v;
}

// Calls

SCENARIO(copy_too_large) {
  cudaMemcpy(ten_ints(), host, sizeof host, cudaMemcpyHostToDevice);  // @copy_too_large
}

SCENARIO(fill_too_large) {
  for (int i = 0; i < 3; i++) cudaMemset(ten_ints() + 8, 0, 12);  // @fill_too_large
}

SCENARIO(copy_after_free) {
  int* v = ten_ints();
  cudaFree(v);                                     // @first_free
  cudaMemcpy(host, v, 4, cudaMemcpyDeviceToHost);  // @copy_after_free
}

SCENARIO(double_free) {
  int* v = ten_ints();
  cudaFree(v);
  // A comment; and then:
  cudaFree(v);  // @double_free
}

SCENARIO(wrong_direction) {
  cudaMemcpy(host, ten_ints(), 4, cudaMemcpyHostToDevice);  // @wrong_direction
}

SCENARIO(block_too_large) {
  set<<<1, 2000>>>(ten_ints(), 1);  // @block_too_large
  OK(cudaDeviceSynchronize());
}

SCENARIO(noticed_and_gave_up) {
  OK(cudaMemcpy(ten_ints(), host, sizeof host, cudaMemcpyHostToDevice));  // @noticed_and_gave_up
}

SCENARIO(noticed_and_went_on) {
  EXPECT(cudaMemset(ten_ints(), 0, 44) == cudaErrorInvalidValue);  // @noticed_and_went_on
}

SCENARIO(out_of_memory) {
  for (void* frame;;) OK(cudaMalloc(&frame, 512 << 20));  // @out_of_memory
}

SCENARIO(free_after_reset) {
  int* v = ten_ints();
  cudaDeviceReset();
  cudaFree(v);  // @free_after_reset
}

SCENARIO(time_without_waiting) {
  cudaEvent_t event;
  float ms;
  cudaEventCreate(&event);
  cudaEventRecord(event);
  cudaEventElapsedTime(&ms, event, event);  // @time_without_waiting
}

// The host's own accesses

SCENARIO(device_pointer_on_host) {
  int* v = ten_ints();
  puts("before");
  printf("%d\n", v[3]);  // @device_pointer_on_host
}

SCENARIO(device_pointer_in_libc) {
  puts(reinterpret_cast<char*>(ten_ints()));  // @device_pointer_in_libc
  puts("unreachable");
}

SCENARIO(managed_after_free) {
  int* v;
  cudaMallocManaged(&v, 4);
  cudaFree(v);
  printf("%d\n", *v);  // @managed_after_free
}

SCENARIO(managed_too_early) {
  int* v;
  cudaMallocManaged(&v, 1024 * sizeof(int));
  set<<<1, 32>>>(v, 1);
  *static_cast<volatile int*>(v + 500) = 2;
  printf("%d\n", v[7]);  // @managed_too_early
}

SCENARIO(pinned_source_reused) {
  int* pinned;
  cudaMallocHost(&pinned, 40);
  cudaMemcpyAsync(ten_ints(), pinned, 40, cudaMemcpyHostToDevice);  // @upload
  pinned[2] = 1;                                                    // @pinned_source_reused
  cudaDeviceSynchronize();
}

// Streams

SCENARIO(two_streams) {
  int* v = ten_ints();
  cudaStream_t a, b;
  cudaStreamCreate(&a);
  cudaStreamCreate(&b);
  set<<<1, 1, 0, a>>>(v, 1);
  set<<<1, 1, 0, b>>>(v, 2);
  cudaMemcpy(host, v, 4, cudaMemcpyDeviceToHost);
  printf("%d\n", host[0]);
}

SCENARIO(copy_beside_a_non_blocking_stream) {
  int* v = ten_ints();
  cudaDeviceSynchronize();
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  set<<<1, 10, 0, stream>>>(v, 1);
  cudaMemcpy(host, v, 40, cudaMemcpyDeviceToHost);  // @copy_beside_a_non_blocking_stream
}

// Faults

__global__ void greet() { printf("kernel\n"); }
__global__ void stop() { __trap(); }

SCENARIO(fault_then_reset) {
  int* v;
  cudaMallocManaged(&v, 4);
  stop<<<1, 1>>>();
  OK(cudaGetLastError());
  greet<<<1, 1>>>();
  EXPECT(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
  OK(cudaDeviceReset());
  greet<<<1, 1>>>();
  puts("host");
  OK(cudaDeviceSynchronize());
}

// Endings, each after a race that nobody has waited for

static void race() { add_five<<<64, 256>>>(ten_ints()); }

SCENARIO(ends_by_return) { race(); }

SCENARIO(ends_by_exit) {
  atexit([] { printf("handler"); });
  race();
  exit(3);
}

SCENARIO(ends_by_underscore_exit) {
  race();
  _exit(3);
}

SCENARIO(ends_by_abort) {
  race();
  abort();
}

SCENARIO(ends_by_exception) {
  race();
  throw 1;
}

SCENARIO(ends_by_crash) {
  race();
  *static_cast<volatile int*>(nullptr) = 1;
}

SCENARIO(ends_by_freeing_twice) {
  race();
  void* volatile blocks[] = {malloc(40000), malloc(40000)};
  free(blocks[0]);
  free(blocks[0]);
}

SCENARIO(frees_a_device_pointer) {
  race();
  free(ten_ints());
}

static int descend(int depth) {
  volatile int frame[256] = {depth};
  return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

SCENARIO(ends_by_stack_overflow) {
  const rlimit small = {1 << 20, 1 << 20};
  setrlimit(RLIMIT_STACK, &small);
  race();
  descend(0);
}

SCENARIO(ends_in_another_thread) {
  race();
  pthread_t other;
  const auto work = [](void*) -> void* { abort(); };
  pthread_create(&other, nullptr, work, nullptr);
  pthread_join(other, nullptr);
}

// The size lacks its `* sizeof(int)`, and the next large allocation finds the heap broken.
SCENARIO(overruns_the_heap) {
  const int n = 10000;
  int* values = static_cast<int*>(malloc(n));
  for (int i = 0; i < n; i++) values[i] = -1;
  for (void* more;;) cudaMalloc(&more, n * sizeof(int));
}

SCENARIO(ends_by_sigterm) {
  race();
  cudaDeviceSynchronize();
  kill(getpid(), SIGTERM);
  for (;;) pause();
}

SCENARIO(ends_by_sigterm_in_a_loop) {
  race();
  cudaDeviceSynchronize();
  sigevent event = {};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGTERM;
  timer_t timer;
  timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer);
  const itimerspec soon = {{0, 0}, {0, 50000000}};
  timer_settime(timer, 0, &soon, nullptr);
  for (volatile int turn = 0;; turn = 1) {
  }
}

SCENARIO(ends_by_last_thread) {
  race();
  cudaDeviceSynchronize();
  pthread_t last;
  const auto work = [](void*) -> void* {
    usleep(50000);
    printf("last");
    return nullptr;
  };
  pthread_create(&last, nullptr, work, nullptr);
  pthread_exit(nullptr);
}

SCENARIO(ends_after_a_child) {
  race();
  if (fork() == 0) exit(7);
  int status = 0;
  wait(&status);
  printf("child %d", WEXITSTATUS(status));
}

SCENARIO(ends_elsewhere) {
  EXPECT(chdir("/") == 0);
  race();
}

__global__ void clear_then_count(int* v) {
  if (threadIdx.x == 0) *v = 0;
  atomicAdd(v, 1);  // @clear_then_count
}

SCENARIO(atomic_after_plain_store) { clear_then_count<<<1, 2>>>(ten_ints()); }

__global__ void count_for_ever(unsigned long long* v) {
  while (atomicAdd(v, 1) != ~0ULL) continue;  // @count_for_ever
}

SCENARIO(endless) {
  count_for_ever<<<1, 32>>>(reinterpret_cast<unsigned long long*>(ten_ints()));
  cudaDeviceSynchronize();
  puts("unreachable");
}

SCENARIO(endless_until_interrupted) {
  signal(SIGVTALRM, [](int) { kill(getpid(), SIGINT); });
  const itimerval soon = {{0, 0}, {0, 300000}};
  setitimer(ITIMER_VIRTUAL, &soon, nullptr);
  endless();
}

// For ThreadSanitizer

__global__ void shift(int* v) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  v[i] = v[i + 1];  // @shift
}

SCENARIO(a_million_racing_threads) {
  const int count = 1 << 20;
  int* v;
  cudaMalloc(&v, (count + 1) * sizeof(int));
  cudaMemset(v, 0, (count + 1) * sizeof(int));
  shift<<<count / 256, 256>>>(v);
}

__global__ void two_of_many(int* v) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0) v[0] = 5;
  if (i == 1917) v[0] = 1;
}

SCENARIO(two_racing_threads) { two_of_many<<<64, 256>>>(ten_ints()); }
