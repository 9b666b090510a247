/* wefft.hpp: values against closed forms, ownership, and errors on all ranks. */
#include <wefft.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#define EXPECT(condition) expect(condition, #condition, __LINE__)

namespace {

using complex = std::complex<double>;

const double pi = std::acos(-1.0);
int rank, ranks, checks;

void expect(bool holds, const char *condition, int line) {
    checks++;
    if (holds)
        return;
    std::fprintf(stderr, "rank %d, line %d: %s\n", rank, line, condition);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

template <typename Call>
bool is_refused(const std::string &cause, Call call, wefft_status status = WEFFT_INVALID) {
    try {
        call();
    } catch (const wefft::error &error) {
        if (error.status() == status && std::string(error.what()).find(cause) != cause.npos)
            return true;
        std::fprintf(stderr, "%s\n", error.what());
    }
    return false;
}

/* A box's values, from a function of the angles along the two axes of 12 x 10 points. */
template <typename T, typename Function> std::vector<T> sample(const wefft_box &box, Function at) {
    std::vector<T> values;
    for (int64_t i = box.start[0]; i < box.start[0] + box.count[0]; i++)
        for (int64_t j = box.start[1]; j < box.start[1] + box.count[1]; j++)
            values.push_back(T(at(2 * pi * double(i) / 12, 2 * pi * double(j) / 10)));
    return values;
}

template <typename T> std::vector<T> spike(const wefft_box &box, int i, int j, double height) {
    return sample<T>(box, [&](double x, double y) {
        const bool is_there = std::hypot(x - 2 * pi * i / 12, y - 2 * pi * j / 10) < 1e-9;
        return typename T::value_type(is_there ? height : 0);
    });
}

template <typename T> bool is_near(const T *actual, const std::vector<T> &expected) {
    return std::equal(expected.begin(), expected.end(), actual,
                      [](T a, T b) { return std::abs(a - b) < 1e-4; });
}

double wave(double x, double y) {
    return std::cos(2 * x + 3 * y);
}

template <typename Real> void transforms() {
    using Complex = std::complex<Real>;
    wefft::plan plan(MPI_COMM_WORLD, wefft::problem<Real>({12, 10}));
    const auto u = sample<Real>(plan.box(WEFFT_IN), wave);
    const auto expected = spike<Complex>(plan.box(WEFFT_OUT), 2, 3, 60);
    auto spectrum = plan.allocate<Complex>(WEFFT_OUT);
    EXPECT(spectrum.size() == expected.size());
    plan.forward(u, spectrum);
    EXPECT(is_near(spectrum.data(), expected));

    std::vector<Real> back(u.size());
    plan.backward(expected.data(), back.data());
    EXPECT(is_near(back.data(), u));

    std::fill(spectrum.begin(), spectrum.end(), Complex());
    auto run = plan.start(WEFFT_FORWARD, u, spectrum.data());
    if (!run.test())
        run.wait();
    EXPECT(run.test() && is_near(spectrum.data(), expected));
}

void started_runs() {
    wefft::plan plan(MPI_COMM_WORLD, wefft::problem<double>({12, 10}));
    auto spectrum = plan.allocate<complex>(WEFFT_OUT);
    try {
        const auto u = sample<double>(plan.box(WEFFT_IN), wave);
        const auto run = plan.start(WEFFT_FORWARD, u, spectrum);
        throw std::domain_error("while the run reads u");
    } catch (const std::domain_error &) {
        EXPECT(is_near(spectrum.data(), spike<complex>(plan.box(WEFFT_OUT), 2, 3, 60)));
    }
    std::vector<double> back(plan.bytes(WEFFT_IN) / sizeof(double)), none;
    EXPECT(is_refused("too small", [&] { plan.start(WEFFT_BACKWARD, spectrum, none).wait(); }));
    auto run = plan.start(WEFFT_BACKWARD, spectrum, back);
    while (!run.test()) {
    }
    EXPECT(is_near(back.data(), sample<double>(plan.box(WEFFT_IN), wave)));
}

void in_place() {
    wefft_problem problem = wefft::problem<double>({12, 10});
    problem.in_place = true;
    wefft::plan plan(MPI_COMM_WORLD, problem);
    auto u = plan.allocate<double>(WEFFT_IN);
    EXPECT(u.size() * sizeof u[0] == std::max(plan.bytes(WEFFT_IN), plan.bytes(WEFFT_OUT)));
    const auto values = sample<double>(plan.box(WEFFT_IN), wave);
    std::copy(values.begin(), values.end(), u.begin());
    auto *spectrum = reinterpret_cast<complex *>(u.data());
    plan.forward(u, spectrum);
    EXPECT(is_near(spectrum, spike<complex>(plan.box(WEFFT_OUT), 2, 3, 60)));
}

void products() {
    wefft::plan plan(MPI_COMM_WORLD, wefft::problem<double>({12, 10}));
    const wefft_box in = plan.box(WEFFT_IN), out = plan.box(WEFFT_OUT);
    std::vector<complex> factor;
    for (const double k : plan.odd_wavenumbers(0, 2 * pi))
        factor.insert(factor.end(), plan.weights(1).size(), complex(0, k));
    auto u = sample<double>(in, wave);
    plan.convolve(u, factor, u);
    const auto slope = [](double x, double y) { return -2 * std::sin(2 * x + 3 * y); };
    EXPECT(is_near(u.data(), sample<double>(in, slope)));
    EXPECT(plan.wavenumbers(0, 2 * pi).at(6) == -6);

    auto spectrum = spike<complex>(out, 2, 3, 60);
    plan.modulate(spectrum, std::vector<double>(u.size(), 0.5), spectrum);
    EXPECT(is_near(spectrum.data(), spike<complex>(out, 2, 3, 30)));

    const auto triple = [](const wefft::tile<complex> &tile) {
        for (int64_t i = 0; i < tile.box.count[0]; i++)
            for (int64_t j = 0; j < tile.box.count[1]; j++)
                tile.data[i * tile.box.stride[0] + j * tile.box.stride[1]] *= 3;
    };
    plan.convolve_with<complex>(sample<double>(in, wave), -1, triple, u);
    EXPECT(
        is_near(u.data(), sample<double>(in, [](double x, double y) { return 3 * wave(x, y); })));
}

void files() {
    const std::string path = "classes_" + std::to_string(ranks) + ".npy";
    wefft::plan plan(MPI_COMM_WORLD, wefft::problem<double>({12, 10}));
    plan.save(WEFFT_IN, sample<double>(plan.box(WEFFT_IN), wave), path);
    wefft::plan alone(wefft::problem<double>({12, 10}));
    std::vector<double> whole(120);
    alone.load(WEFFT_IN, whole, path);
    EXPECT(is_near(whole.data(), sample<double>(alone.box(WEFFT_IN), wave)));
    whole.pop_back();
    EXPECT(is_refused("the output is too small", [&] { alone.load(WEFFT_IN, whole, path); }));
}

void halos() {
    wefft_halo halo{};
    halo.width[0] = 1;
    halo.periodic[0] = true;
    wefft::plan plan(MPI_COMM_WORLD, wefft::problem<double>({12, 10}), halo);
    const auto expected = sample<double>(plan.box(WEFFT_IN), wave);
    auto u = expected;
    std::fill_n(u.begin(), 10, 0);
    plan.forward(u, u);
    EXPECT(is_near(u.data(), expected));
}

/* cos(2x + 3y) times a constant field, and a factor that the lambda captures. */
void operators() {
    double factor = 0;
    wefft_problem problem = wefft::problem<double>({12, 10});
    problem.options = "threads=2";
    wefft::operator_plan<double> first(
        MPI_COMM_WORLD, problem, WEFFT_IN, 2, 1, [&](const wefft::points<double> &points) {
            if (factor < 0)
                throw std::domain_error("negative");
            for (int64_t i = 0; i < points.size; i++)
                points.to()[i] = factor * points.from(0)[i] * points.from(1)[i];
        });
    auto product = std::move(first);
    const wefft_box box = product.box(WEFFT_OUT);
    auto from = product.allocate<complex>(WEFFT_OUT, 2);
    const auto waves = spike<complex>(box, 2, 3, 60), twos = spike<complex>(box, 0, 0, 240);
    std::copy(twos.begin(), twos.end(), std::copy(waves.begin(), waves.end(), from.begin()));
    std::vector<complex> to(waves.size());

    factor = rank == 0 ? -1 : 0;
    bool has_thrown = false;
    try {
        product.apply(from, to);
    } catch (const std::domain_error &) {
        has_thrown = true;
    }
    EXPECT(has_thrown == (rank == 0));
    factor = 0.25;
    product.apply(from, to);
    EXPECT(is_near(to.data(), spike<complex>(box, 2, 3, 30)));
    EXPECT(is_refused("the input is too small", [&] { product.apply(to, to); }));
    EXPECT(is_refused("the function has the wrong type", [&] {
        wefft::operator_plan<double>(MPI_COMM_WORLD, problem, WEFFT_OUT, 1, 1, [](auto &) {});
    }));
}

void ownership() {
    static_assert(!std::is_copy_constructible_v<wefft::plan>);
    static_assert(!std::is_copy_constructible_v<wefft::allocation<float>>);
    static_assert(std::is_nothrow_move_assignable_v<wefft::plan>);
    static_assert(std::is_nothrow_move_constructible_v<wefft::allocation<float>>);
    wefft::plan plan;
    wefft::allocation<complex> kept;
    EXPECT(is_refused("NULL", [&] { plan.forward(kept, kept); }));
    {
        wefft::plan other(MPI_COMM_WORLD, wefft::problem<complex>({12, 10}));
        auto memory = other.allocate<complex>(WEFFT_IN);
        kept = std::move(memory);
        plan = std::move(other);
        EXPECT(other.get() == nullptr && memory.size() == 0);
    }
    plan = wefft::plan(MPI_COMM_WORLD, wefft::problem<complex>({12, 10}));
    std::fill(kept.begin(), kept.end(), 1);
    auto spectrum = plan.allocate<complex>(WEFFT_OUT);
    plan.forward(kept, spectrum);
    EXPECT(is_near(spectrum.data(), spike<complex>(plan.box(WEFFT_OUT), 0, 0, 120)));
}

/* Only the last rank is at fault. */
void errors() {
    const bool is_last = rank == ranks - 1;
    const std::string who = ranks > 1 ? "rank " + std::to_string(ranks - 1) + ": " : "";
    wefft::plan plan(MPI_COMM_WORLD, wefft::problem<double>({12, 10}));
    auto u = sample<double>(plan.box(WEFFT_IN), wave);
    auto spectrum = plan.allocate<complex>(WEFFT_OUT);
    std::vector<std::complex<float>> single(2 * spectrum.size());
    EXPECT(is_refused(who + "the output has the wrong type: it is std::complex<float>",
                      [&] { is_last ? plan.forward(u, single) : plan.forward(u, spectrum); }));
    EXPECT(is_refused(who + "the input is too small",
                      [&] { plan.forward(std::vector<double>(u.size() - is_last), spectrum); }));
    EXPECT(
        is_refused("the factor is too small", [&] { plan.convolve(u, std::vector<double>(), u); }));
    EXPECT(
        is_refused("the allocation has the wrong type", [&] { plan.allocate<double>(WEFFT_OUT); }));
    const size_t wraps_around = SIZE_MAX / plan.bytes(WEFFT_IN) + 1;
    EXPECT(is_refused(
        "cannot be addressed", [&] { plan.allocate<double>(WEFFT_IN, wraps_around); },
        WEFFT_NO_MEMORY));
    EXPECT(is_refused("axis", [&] { plan.weights(9); }));
    EXPECT(is_refused("9", [] { wefft::plan(wefft::problem<float>(std::vector<int64_t>(9, 2))); }));
    plan.forward(u, spectrum);
    EXPECT(is_near(spectrum.data(), spike<complex>(plan.box(WEFFT_OUT), 2, 3, 60)));
}

void without_mpi() {
    const std::array<complex, 4> line{1, 2, 3, 4};
    complex spectrum[4];
    wefft::plan(wefft::problem<complex>({4})).forward(line, spectrum);
    EXPECT(is_near(spectrum, {10, {-2, 2}, -2, {-2, -2}}));

    wefft::operator_plan<complex> negate(
        wefft::problem<complex>({4}), WEFFT_OUT, 1, 1,
        [](auto &p) { std::transform(p.from(), p.from() + p.size, p.to(), std::negate<>()); });
    negate.apply(line, spectrum);
    EXPECT(is_near(spectrum, {-1, -2, -3, -4}));
}

} // namespace

int main() {
    without_mpi();
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (auto test : {transforms<double>, transforms<float>, started_runs, in_place, products,
                      files, halos, operators, ownership, errors})
        test();
    std::printf("%d checks passed\n", checks);
    return MPI_Finalize();
}
