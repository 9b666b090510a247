// A program written for dtFFT: two ranks have two rows each of 4x4.
#include <dtfft.hpp>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    size_t size = dtfft::PlanC2C({4, 4}).get_alloc_size();
    MPI_Finalize();
    return size == 8 ? 0 : 1;
}
