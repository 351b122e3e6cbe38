/* A libcublas.so.13 without functions, which makes cuBLAS absent on a machine that has it. */
const int kNothing = 0;
