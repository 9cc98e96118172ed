// A function that keeps a body of its own, in another file than its kernel.
#pragma once

__device__ __noinline__ void put_one(int* values, int index) { values[index] = 1; }  // helper
