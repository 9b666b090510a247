/* The library that wheels.sh puts in the place of NVIDIA's. */
__attribute__((visibility("default"))) extern const int wheel_symbol;
const int wheel_symbol = 1;
