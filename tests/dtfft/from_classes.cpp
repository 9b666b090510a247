// A C++14 program for dtFFT, on 2 ranks.
#include <dtfft.hpp>

#include <cmath>
#include <complex>
#include <cstdlib>
#include <type_traits>

using namespace std;
using namespace dtfft;

static_assert(is_abstract<Plan>::value && !is_default_constructible<PlanC2C>::value, "");
static_assert(is_copy_constructible<PlanR2R>::value && is_final<Exception>::value, "");
static_assert(Version::get(3, 2, 0) == Version::CODE && Version::MINOR == 2, "");
static_assert(int(R2RKind::DCT_2) == 5 && int(Backend::NONE) == -111, "");
static_assert(int(Error::COMPRESSION_NOT_USED) == 506 && int(Transpose::Z_TO_X) == -3, "");

static int me, failures;

#define EXPECT(...)                                                                                \
    if (!(__VA_ARGS__))                                                                            \
    failures++, printf("rank %d FAILED at line %d\n", me, __LINE__)
#define EXPECT_THROWN(error, ...) EXPECT(thrown([&] { (void)(__VA_ARGS__); }) == Error::error)

template <typename Action> static Error thrown(Action action) {
    try {
        action();
    } catch (const Exception &exception) {
        return exception.get_error_code();
    }
    return Error::SUCCESS;
}

static const vector<int32_t> dims = {6, 5};
static const double pi = acos(-1.0);

static double field(int x, int y) {
    return sin(0.7 * x * x + 1.3 * y * (x + 1));
}

template <typename Weight> static complex<double> direct_sum(Weight weight) {
    complex<double> sum = 0;
    for (int y = 0; y < dims[1]; y++)
        for (int x = 0; x < dims[0]; x++)
            sum += field(x, y) * weight(x, y);
    return sum;
}

static complex<double> fourier(int kx, int ky) {
    return direct_sum(
        [=](int x, int y) { return polar(1.0, -2 * pi * (kx * x / 6.0 + ky * y / 5.0)); });
}

static complex<double> cosines(int kx, int ky) {
    return direct_sum([=](int x, int y) {
        return 4 * cos(pi * kx * (x + 0.5) / 6) * cos(pi * ky * y / 4) / (y % 4 ? 1 : 2);
    });
}

// Calls visit(offset, x, y) for each point of the layout.
template <typename Visit> static void for_each_point(const Plan &plan, Layout layout, Visit visit) {
    const Pencil pencil = plan.get_pencil(layout);
    const vector<int32_t> starts = pencil.get_starts(), counts = pencil.get_counts();
    for (int i = 0; i < int(pencil.get_size()); i++) {
        const int at[2] = {starts[0] + i % counts[0], starts[1] + i / counts[0]};
        visit(i, at[pencil.get_dim() - 1], at[2 - pencil.get_dim()]);
    }
}

template <typename T> static T *filled(const Plan &plan, Layout layout) {
    T *data = plan.mem_alloc<T>(plan.get_alloc_size());
    for_each_point(plan, layout, [&](int i, int x, int y) { data[i] = T(field(x, y)); });
    return data;
}

template <typename T, typename Wanted>
static bool holds(const Plan &plan, Layout layout, const T *data, Wanted wanted,
                  double tolerance = 1e-12) {
    bool is_right = true;
    for_each_point(plan, layout, [&](int i, int x, int y) {
        is_right &= abs(complex<double>(data[i]) - wanted(x, y)) < tolerance;
    });
    return is_right;
}

static Pencil my_brick() {
    return Pencil({3 * me, 0}, {3, 5});
}

static void transforms() {
    auto c2c = PlanC2C(dims, MPI_COMM_WORLD, Precision::DOUBLE, Effort::ESTIMATE, Executor::FFTW3);
    auto *in = filled<complex<double>>(c2c, Layout::X_PENCILS);
    vector<complex<double>> out(c2c.get_alloc_size());
    DTFFT_CXX_CALL(c2c.forward(in, out.data(), nullptr))
    EXPECT(holds(c2c, Layout::Y_PENCILS, out.data(), fourier));
    complex<double> *back = c2c.execute(out.data(), Execute::BACKWARD);
    EXPECT(holds(c2c, Layout::X_PENCILS, back, [](int x, int y) { return 30 * field(x, y); }));
    DTFFT_CXX_CALL(c2c.mem_free(in));

    const PlanR2C r2c(my_brick(), MPI_COMM_WORLD, Precision::SINGLE, Effort::MEASURE,
                      Executor::MKL);
    float *reals = filled<float>(r2c, Layout::X_BRICKS);
    complex<float> *spectrum = r2c.forward<complex<float>>(reals);
    EXPECT(holds(r2c, Layout::Y_PENCILS, spectrum, fourier, 1e-4));
    EXPECT((r2c.backward<complex<float>, float>(spectrum, nullptr)) == reals);
    DTFFT_CXX_CALL(r2c.mem_free(reals));

    const R2RKind kinds[] = {R2RKind::DCT_2, R2RKind::DCT_1};
    const Plan *r2r = new PlanR2R(2, dims.data(), kinds, MPI_COMM_WORLD, Precision::DOUBLE,
                                  Effort::ESTIMATE, Executor::FFTW3);
    double *values = filled<double>(*r2r, Layout::X_PENCILS);
    EXPECT(holds(*r2r, Layout::Y_PENCILS, r2r->forward<double>(values), cosines));
    DTFFT_CXX_CALL(r2r->mem_free(values));
    delete r2r;
}

static void moves() {
    const PlanR2R plan(my_brick());
    double *a = filled<double>(plan, Layout::X_BRICKS);
    auto *b = static_cast<double *>(plan.mem_alloc(plan.get_alloc_bytes()));
    dtfft_request_t request = plan.reshape_start(a, b, Reshape::X_BRICKS_TO_PENCILS);
    EXPECT(plan.transpose_end(request) == Error::INVALID_REQUEST);
    DTFFT_CXX_CALL(plan.reshape_end(request));
    EXPECT(holds(plan, Layout::X_PENCILS, b, field));
    DTFFT_CXX_CALL(plan.transpose_start(b, a, Transpose::X_TO_Y, &request));
    DTFFT_CXX_CALL(plan.transpose_end(request));
    EXPECT(holds(plan, Layout::Y_PENCILS, a, field));
    EXPECT(plan.transpose(a, a, Transpose::Y_TO_X) == Error::INPLACE_TRANSPOSE);
    EXPECT(plan.reshape(a, b, Reshape(0)) == Error::INVALID_RESHAPE_TYPE);
    EXPECT_THROWN(INPLACE_TRANSPOSE, plan.forward(a, b)); // a buffer and aux
    DTFFT_CXX_CALL(plan.mem_free(a));
    DTFFT_CXX_CALL(plan.mem_free(b));
}

static void queries() {
    EXPECT(set_config(Config().set_measure_iters(0)) == Error::INVALID_MEASURE_ITERS);
    DTFFT_CXX_CALL(set_config(Config().set_enable_z_slab(false).set_backend(Backend::MPI_A2A)));
    PlanR2C plan({8, 4, 6}, Precision::SINGLE);
    DTFFT_CXX_CALL(set_config(Config()));
    Backend backend = Backend::NONE;
    Precision precision = Precision::DOUBLE;
    EXPECT(plan.get_backend(backend) == Error::SUCCESS && backend == Backend::MPI_A2A);
    EXPECT(plan.get_precision(&precision) == Error::SUCCESS && precision == Precision::SINGLE);
    EXPECT(plan.get_executor() == Executor::NONE && !plan.get_z_slab_enabled());
    EXPECT(plan.get_dims() == vector<int32_t>{5, 4, 6} && plan.get_element_size() == 4);
    EXPECT(plan.get_grid_dims() == vector<int32_t>{1, 1, 2});
    vector<int32_t> none, starts(3), counts(3);
    DTFFT_CXX_CALL(plan.get_local_sizes(starts, counts, none, none, nullptr));
    EXPECT(none.empty() && starts[2] == 3 * me && counts == vector<int32_t>{8, 4, 3});
    EXPECT(plan.get_local_sizes() == Error::INVALID_USAGE);
    EXPECT(plan.get_executor(nullptr) == Error::INVALID_USAGE);
    EXPECT_THROWN(RESHAPE_NOT_SUPPORTED, plan.get_reshape_backend());
    EXPECT_THROWN(ALLOC_FAILED, plan.mem_alloc<double>(SIZE_MAX / 8 + 2));
    EXPECT(PlanC2C(plan.get_pencil(Layout::X_PENCILS)).get_dims()[0] == 8);

    const PlanR2C copy(plan);
    EXPECT(copy.c_struct() == plan.c_struct() && plan.destroy() == Error::SUCCESS);
    EXPECT(plan.destroy() == Error::PLAN_NOT_CREATED && copy.report() == Error::PLAN_NOT_CREATED);
    EXPECT_THROWN(PLAN_NOT_CREATED, plan.get_pencil(Layout(7)));
}

static void errors_and_names() {
    EXPECT_THROWN(INVALID_USAGE, Pencil().get_ndims());
    EXPECT_THROWN(INVALID_USAGE, my_brick().get_starts());
    EXPECT_THROWN(INVALID_USAGE, Pencil(4, dims.data(), dims.data()));
    EXPECT_THROWN(INVALID_USAGE, Pencil({0, 0, 0}, dims));
    EXPECT_THROWN(INVALID_USAGE, PlanC2C(Pencil(), Precision::DOUBLE));
    EXPECT_THROWN(INVALID_N_DIMENSIONS, PlanC2C(vector<int32_t>(258, 2)));
    EXPECT_THROWN(MISSING_R2R_KINDS, PlanR2R(dims, {}, MPI_COMM_WORLD, Precision::DOUBLE,
                                             Effort::ESTIMATE, Executor::FFTW3));
    EXPECT_THROWN(INVALID_R2R_KINDS,
                  PlanR2R(my_brick(), vector<R2RKind>{R2RKind::DST_1}, MPI_COMM_WORLD,
                          Precision::DOUBLE, Effort::ESTIMATE, Executor::FFTW3));
    const int line = __LINE__ + 2;
    try {
        DTFFT_THROW_EXCEPTION(-7, "my own text")
    } catch (const Exception &exception) {
        EXPECT(int(exception.get_error_code()) == -7 && exception.get_line() == line);
        EXPECT(exception.get_message() == "my own text" && exception.get_file() == __FILE__);
        EXPECT(string(exception.what()).find("-7: my own text") != string::npos);
    }
    EXPECT(max(Version::MAJOR, Version::PATCH) == 3 && Version::get() == 302000);
    EXPECT(get_precision_string(Precision::SINGLE) + get_executor_string(Executor::MKL) ==
           "SingleMKL");
    EXPECT(get_backend_pipelined(Backend::NCCL_PIPELINED) &&
           get_backend_string(Backend::NONE) == "None");
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    transforms();
    moves();
    queries();
    errors_and_names();
    PlanC2C destroyed(dims), forgotten(dims); // their destructors run after MPI_Finalize
    DTFFT_CXX_CALL(destroyed.destroy());
    MPI_Finalize();
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
