// A Korean course's homework as Visual Studio saves it: code page 949, CRLF, spaced-out launches.
// clang-format off
#include "cuda_runtime.h"
#include "device_launch_parameters.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOOP_I(_loop) for (int i = 0; i < _loop; i++)
#define ID2INDEX(_row, _col, _width) (((_row) * (_width)) + (_col))
#define TID_IN_BLOCK (threadIdx.z * (blockDim.y * blockDim.x) + threadIdx.y * blockDim.x + threadIdx.x)
#define SAFE_DELETE(p) { if (p != NULL) delete[] p; p = NULL; }
#define BLOCK_SIZE 8 // 블록 크기, 똠방각하

typedef unsigned int UINT;
typedef unsigned char BYTE;

/* 메모리 할당 및 초기화 */
template<class T> void allocNinitMem(T** p, long long size, double* memUsage = NULL) {
	*p = new T[size];
	memset(*p, 0, sizeof(T) * size);
	if (memUsage != NULL) *memUsage += sizeof(T) * size;
}

__global__ void checkIndex(void) {
	if (TID_IN_BLOCK == 7 && blockIdx.z == 1) // 한 스레드만 출력한다
		printf("threadIdx:(%d, %d, %d) blockIdx:(%d, %d, %d) %s\n", threadIdx.x, threadIdx.y, threadIdx.z,
			blockIdx.x, blockIdx.y, blockIdx.z, __func__);
}

// 공유 메모리를 사용한 행렬 곱셈
__global__ void MatMul_SharedMem(int* matA, int* matB, int* matC, int m, int n, int k)
{
	int row = blockDim.x * blockIdx.x + threadIdx.x;
	int col = blockDim.y * blockIdx.y + threadIdx.y;
	int val = 0;
	__shared__ int subA[BLOCK_SIZE][BLOCK_SIZE];
	__shared__ int subB[BLOCK_SIZE][BLOCK_SIZE];

	for (int bID = 0; bID < ceil((float)k / BLOCK_SIZE); bID++) {
		int offset = bID * BLOCK_SIZE;
		if (row >= m || offset + threadIdx.y >= k) subA[threadIdx.x][threadIdx.y] = 0;
		else subA[threadIdx.x][threadIdx.y] = matA[ID2INDEX(row, offset + threadIdx.y, k)];
		if (col >= n || offset + threadIdx.x >= k) subB[threadIdx.x][threadIdx.y] = 0;
		else subB[threadIdx.x][threadIdx.y] = matB[ID2INDEX(offset + threadIdx.x, col, n)];
		__syncthreads(); // 모든 스레드가 데이터를 올릴 때까지 대기
		LOOP_I(BLOCK_SIZE) val += __mul24(subA[threadIdx.x][i], subB[i][threadIdx.y]);
		__syncthreads();
	}
	if (row >= m || col >= n) return;
	matC[ID2INDEX(row, col, n)] = val;
}

// 사다리꼴 공식으로 적분
#define F(x) (x*x)
__global__ void trapezoidal(double a, double h, int n, double* sum) {
	int tid = blockIdx.x * blockDim.x + threadIdx.x;
	__shared__ double localVal[64];
	localVal[threadIdx.x] = 0;
	if (tid < n) {
		double x_i = a + h * tid, x_j = a + h * (tid + 1);
		localVal[threadIdx.x] = (F(x_i) + F(x_j)) / 2.0 * h;
	}
	__syncthreads();
	if (threadIdx.x == 0) {
		for (int i = 1; i < blockDim.x; i++) localVal[0] += localVal[i];
		atomicAdd(sum, localVal[0]);
	}
}

// 문자열에서 한글 바이트 수를 센다
__global__ void countHangul(const char* text, UINT* count) {
	if (text[threadIdx.x] < 0 && (BYTE)text[threadIdx.x] >= 0xB0) atomicAdd(count, 1);
}

int main(int argc, char* argv[])
{
	checkIndex << <dim3(1, 1, 2), dim3(2, 2, 2) >> > ();
	cudaDeviceSynchronize();

	int m = 19, n = 23, k = 13, *A = NULL, *B = NULL, *C = NULL, *dA, *dB, *dC;
	allocNinitMem<int>(&A, m * k); allocNinitMem<int>(&B, k * n); allocNinitMem(&C, m * n);
	LOOP_I(m * k) A[i] = i % 10 - 4;
	LOOP_I(k * n) B[i] = i % 7;
	cudaMalloc(&dA, m * k * sizeof(int)); cudaMalloc(&dB, k * n * sizeof(int)); cudaMalloc(&dC, m * n * sizeof(int));
	cudaMemcpy(dA, A, m * k * sizeof(int), cudaMemcpyHostToDevice);
	cudaMemcpy(dB, B, k * n * sizeof(int), cudaMemcpyHostToDevice);
	dim3 gridDim(ceil((float)m / BLOCK_SIZE), ceil((float)n / BLOCK_SIZE));
	dim3 blockDim(BLOCK_SIZE, BLOCK_SIZE);
	MatMul_SharedMem << < gridDim, blockDim >> > (dA, dB, dC, m, n, k);
	cudaMemcpy(C, dC, m * n * sizeof(int), cudaMemcpyDeviceToHost);
	LOOP_I(m) printf("%d%c", C[ID2INDEX(i, i, n)], i + 1 < m ? ' ' : '\n');

	double sum, *dSum;
	cudaMalloc(&dSum, sizeof(double)); cudaMemset(dSum, 0, sizeof(double));
	trapezoidal << <ceil(1024 / 64.0), 64 >> > (-1, 4.0 / 1024, 1024, dSum);
	cudaMemcpy(&sum, dSum, sizeof(double), cudaMemcpyDeviceToHost);
	printf("area %lf, line %d\n", sum, __LINE__);

	const char text[] = "CUDA \xBA\xB4\xB7\xC4 \xC3\xB3\xB8\xAE"; // 병렬 처리
	UINT count = 0;
	cudaMemcpy(dA, text, sizeof(text), cudaMemcpyHostToDevice); cudaMemset(dB, 0, 4);
	countHangul << <1, strlen(text) >> > ((char*)dA, (UINT*)dB);
	cudaMemcpy(&count, dB, 4, cudaMemcpyDeviceToHost);
	printf("%u of %d bytes\n", count, (int)strlen(text));
	SAFE_DELETE(A); SAFE_DELETE(B); SAFE_DELETE(C);
	return 0;
}
