/* A user's program, valid as C and as C++: the spectrum of (-1)^(i+j) on 4x4 is 16 at (2, 2). */
#include <wefft.h>

int main(int argc, char **argv) {
    static wefft_problem problem;
    problem.ndim = 2;
    problem.shape[0] = problem.shape[1] = 4;
    wefft_plan *plan;
    MPI_Init(&argc, &argv);
    if (wefft_plan_create(MPI_COMM_WORLD, &problem, &plan))
        return 1;
    wefft_box in = wefft_plan_box(plan, WEFFT_IN), out = wefft_plan_box(plan, WEFFT_OUT);
    double field[16], spectrum[12][2];
    for (int64_t i = 0; i < in.count[0]; i++)
        for (int64_t j = 0; j < in.count[1]; j++)
            field[i * in.stride[0] + j] = (in.start[0] + i + in.start[1] + j) % 2 ? -1 : 1;
    bool right = wefft_forward(plan, field, spectrum) == WEFFT_OK;
    for (int64_t i = 0; i < out.count[0]; i++)
        for (int64_t j = 0; j < out.count[1]; j++) {
            const double *mode = spectrum[i * out.stride[0] + j];
            double wanted = out.start[0] + i == 2 && out.start[1] + j == 2 ? 16 : 0;
            right = right && (mode[0] - wanted) * (mode[0] - wanted) + mode[1] * mode[1] < 1e-24;
        }
    wefft_plan_destroy(plan);
    MPI_Finalize();
    return right ? 0 : 1;
}
