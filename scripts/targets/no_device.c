/* What onnxruntime's CUDA provider calls before it looks its kernels up. Each reports success. */
int cudaDeviceSynchronize(void) { return 0; }
int cudaGetDeviceProperties(void) { return 0; }
int cudaMemGetInfo(void) { return 0; }
int cudaSetDevice(void) { return 0; }
