// A weekend ray tracer: a vector class, a scene built with `new` in a kernel, abstract classes,
// virtual destructors and recursion.
#include <cfloat>
#include <cstdint>
#include <iostream>

class vec3 {
 public:
  __host__ __device__ vec3() {}
  __host__ __device__ vec3(float e0, float e1, float e2) : e{e0, e1, e2} {}
  __host__ __device__ inline vec3 operator-() const { return vec3(-e[0], -e[1], -e[2]); }
  __host__ __device__ inline float operator[](int i) const { return e[i]; }
  __host__ __device__ inline vec3& operator+=(const vec3& v);
  __host__ __device__ inline float length() const { return sqrt(dot(*this, *this)); }
  friend __host__ __device__ float dot(const vec3& a, const vec3& b) {
    return a.e[0] * b.e[0] + a.e[1] * b.e[1] + a.e[2] * b.e[2];
  }
  float e[3];
};
__host__ __device__ inline vec3& vec3::operator+=(const vec3& v) {
  for (int i = 0; i < 3; i++) e[i] += v[i];
  return *this;
}
__host__ __device__ inline vec3 operator+(vec3 a, const vec3& b) { return a += b; }
__host__ __device__ inline vec3 operator-(const vec3& a, const vec3& b) { return a + -b; }
__host__ __device__ inline vec3 operator*(float t, const vec3& v) {
  return {t * v[0], t * v[1], t * v[2]};
}
__host__ __device__ inline vec3 unit_vector(vec3 v) { return 1 / v.length() * v; }

struct ray {
  vec3 origin, direction;
  __device__ vec3 at(float t) const { return origin + t * direction; }
};
class material;
struct hit_record {
  float t;
  vec3 p, normal;
  const material* mat_ptr;
};

__device__ int destroyed;
class hitable {
 public:
  __device__ virtual ~hitable() { atomicAdd(&destroyed, 1); }
  __device__ virtual bool hit(const ray& r, float t_max, hit_record& rec) const = 0;
};
class material {
 public:
  __device__ virtual float glow(const hit_record& rec) const { return 0.1f; }
  __device__ virtual bool scatter(const ray&, const hit_record&, ray&) const { return false; }
};
class metal : public material {
  __device__ bool scatter(const ray& in, const hit_record& rec, ray& out) const override {
    out = ray{rec.p, in.direction - 2 * dot(in.direction, rec.normal) * rec.normal};
    return true;
  }
};

class sphere : public hitable {
 public:
  __device__ sphere(vec3 cen, float r, material* m) : center(cen), radius(r), mat_ptr(m){};
  __device__ ~sphere() { delete mat_ptr; }
  __device__ virtual bool hit(const ray& r, float t_max, hit_record& rec) const;
  vec3 center;
  float radius;
  material* mat_ptr;
};
__device__ bool sphere::hit(const ray& r, float t_max, hit_record& rec) const {
  vec3 oc = r.origin - center;
  float b = dot(oc, r.direction), discriminant = b * b - dot(oc, oc) + pow(radius, 2);
  if (discriminant <= 0) return false;
  float t = -b - std::sqrt(discriminant);
  if (t < 0.001 || t > t_max) return false;
  rec = {t, r.at(t), unit_vector(r.at(t) - center), mat_ptr};
  return true;
}

// It is its own material, so that one object has two bases with virtual functions.
class chequered_floor final : public hitable, public material {
  __device__ bool hit(const ray& r, float t_max, hit_record& rec) const override {
    float t = (-1 - r.origin[1]) / r.direction[1];
    if (!(t > 0.001f && t < fminf(t_max, 9))) return false;
    rec = {t, r.at(t), vec3(0, 1, 0), this};
    return true;
  }
  __device__ float glow(const hit_record& rec) const override {
    return (int(floor(rec.p[0])) + int(floorf(rec.p[2]))) & 1 ? light : 0.35f;
  }
  float light = 0.85f;
};

class hitable_list : public hitable {
 public:
  __device__ hitable_list(int n) : list(new hitable*[n]), size(n) {}
  __device__ ~hitable_list() {
    while (size--) delete list[size];
    delete[] list;
  }
  __device__ bool hit(const ray& r, float t_max, hit_record& rec) const {
    bool any = false;
    for (int i = 0; i < size; i++)
      if (list[i]->hit(r, t_max, rec)) any = true, t_max = rec.t;
    return any;
  }
  hitable** list;
  int size;
};

__global__ void create_world(hitable** world) {
  if (threadIdx.x == 0 && blockIdx.x == 0) {
    hitable_list* all = new hitable_list(3);
    all->list[0] = new sphere(vec3(-0.93, 0, -3), 0.97, new metal);
    all->list[1] = new sphere(vec3(1.21, -0.3, -2.5), 0.66, new material());
    all->list[2] = new chequered_floor;
    *world = all;
  }
}

__device__ float color(const ray& r, hitable** world, int depth) {
  hit_record rec;
  if (!(*world)->hit(r, FLT_MAX, rec)) return 0.0f;
  ray scattered;
  if (depth > 0 && rec.mat_ptr->scatter(r, rec, scattered))
    return 0.22f + 0.5f * color(scattered, world, depth - 1);
  return rec.mat_ptr->glow(rec) + 0.01f;
}

__global__ void render(vec3* fb, int max_x, int max_y, vec3 eye, hitable** world) {
  int i = threadIdx.x + blockIdx.x * blockDim.x, j = threadIdx.y + blockIdx.y * blockDim.y;
  if ((i >= max_x) || (j >= max_y)) return;
  ray r{eye, unit_vector(vec3((i + 0.37f) / max_x * 2 - 1, 0.5f - (j + 0.41f) / max_y * 1.2f, -1))};
  float c = color(r, world, 3);
  fb[j * max_x + i] = vec3(c, c, c);
}

__global__ void free_world(hitable** world) {
  delete *world;
  printf("%d objects destroyed\n", destroyed);
}

int main() {
  int nx = 60, ny = 18, tx = 8, ty = 8;
  vec3* fb;
  hitable** d_world;
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  cudaMallocManaged((void**)&fb, nx * ny * sizeof(vec3));
  cudaMalloc((void**)&d_world, sizeof(hitable*));
  create_world<<<1, 1>>>(d_world);
  render<<<dim3(nx / tx + 1, ny / ty + 1), dim3(tx, ty)>>>(fb, nx, ny, vec3(0, 0, 0), d_world);
  cudaDeviceSynchronize();
  for (int j = 0; j < ny; j++) {
    for (int i = 0; i < nx; i++) std::cout << "_.:-=+*#%@"[int(fb[j * nx + i][0] * 10)];
    std::cout << "\n";
  }
  free_world<<<1, 1>>>(d_world);
  return cudaDeviceSynchronize();
}
