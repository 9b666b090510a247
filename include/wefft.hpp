/* Wefft for C++17: plans and memory that own themselves, typed runs, and exceptions.
 *
 * Each member is the call of that name in wefft.h, which has the contracts. For any other call,
 * write wefft::check(wefft_call(plan.get(), ...)). Making and destroying a plan or an allocation is
 * collective, so all ranks keep them in the same scopes. */
#ifndef WEFFT_HPP
#define WEFFT_HPP

#include "wefft.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <complex>
#include <exception>
#include <functional>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace wefft {

/* A collective call throws it on all ranks, with the same status and text. */
class error : public std::runtime_error {
  public:
    error(wefft_status cause, const std::string &text) : std::runtime_error(text), status_(cause) {}
    wefft_status status() const noexcept {
        return status_;
    }

  private:
    wefft_status status_;
};

inline void check(wefft_status status) {
    if (status != WEFFT_OK)
        throw error(status, wefft_error_message());
}

template <typename T> constexpr wefft_type type_of() {
    using U = std::remove_cv_t<T>;
    constexpr bool is_c64 = std::is_same_v<U, std::complex<float>>;
    constexpr bool is_c128 = std::is_same_v<U, std::complex<double>>;
    static_assert(is_c64 || is_c128 || std::is_same_v<U, float> || std::is_same_v<U, double>,
                  "Wefft's elements are float, double, or std::complex of either");
    if (is_c64 || is_c128)
        return is_c64 ? WEFFT_C64 : WEFFT_C128;
    return std::is_same_v<U, float> ? WEFFT_F32 : WEFFT_F64;
}

/* A problem whose input has this type and shape. All else has its default. */
template <typename T> wefft_problem problem(const std::vector<int64_t> &shape) {
    wefft_problem made{};
    made.type = type_of<T>();
    made.ndim = static_cast<int>(shape.size());
    for (size_t axis = 0; axis < shape.size() && axis < WEFFT_MAX_DIMS; axis++)
        made.shape[axis] = shape[axis];
    return made;
}

/* From plan::allocate, and it may outlive that plan. On a GPU, only data() and size() serve. */
template <typename T> class allocation {
  public:
    allocation() = default;

    T *data() noexcept {
        return memory_.get();
    }
    const T *data() const noexcept {
        return memory_.get();
    }
    size_t size() const noexcept {
        return memory_ ? size_ : 0;
    }
    T &operator[](size_t index) noexcept {
        return data()[index];
    }
    const T &operator[](size_t index) const noexcept {
        return data()[index];
    }
    T *begin() noexcept {
        return data();
    }
    const T *begin() const noexcept {
        return data();
    }
    T *end() noexcept {
        return data() + size();
    }
    const T *end() const noexcept {
        return data() + size();
    }

  private:
    friend class plan;
    struct deleter {
        void operator()(T *memory) const noexcept {
            wefft_free(memory);
        }
    };
    allocation(void *memory, size_t count) : memory_(static_cast<T *>(memory)), size_(count) {}

    std::unique_ptr<T, deleter> memory_;
    size_t size_ = 0;
};

/* From plan::start, and it may not outlive that plan. Its destructor waits for the run's end, so
 * that an exception frees no array that is still in use. Only test and wait report a failure. */
class [[nodiscard]] run {
  public:
    run() = default;

    bool test() {
        bool is_done = !plan_;
        if (plan_) {
            const wefft_status status = wefft_test(plan_.get(), &is_done);
            if (is_done || status != WEFFT_OK)
                static_cast<void>(plan_.release());
            check(status);
        }
        return is_done;
    }
    void wait() {
        if (plan_)
            check(wefft_wait(plan_.release()));
    }

  private:
    friend class plan;
    struct waiter {
        void operator()(wefft_plan *busy) const noexcept {
            static_cast<void>(wefft_wait(busy));
        }
    };
    explicit run(wefft_plan *busy) : plan_(busy) {}

    std::unique_ptr<wefft_plan, waiter> plan_; /* NULL once the run has ended */
};

/* A wefft_tile with its type. */
template <typename T> struct tile {
    const wefft_box &box;
    int64_t first_field, fields;
    T *data;
    int thread;
};

/* wefft_points with their type. Each field has `size` points in a row. */
template <typename T> class points {
  public:
    explicit points(const wefft_points &given)
        : box(given.box), size(given.size), thread(given.thread), given_(given) {}

    const T *from(int field = 0) const noexcept {
        return static_cast<const T *>(given_.from) + field * box.field_stride;
    }
    T *to(int field = 0) const noexcept {
        return static_cast<T *>(given_.to) + field * box.field_stride;
    }

    const wefft_box &box;
    const int64_t size;
    const int thread;

  private:
    const wefft_points &given_;
};

namespace detail {

inline std::string name_of(wefft_type type) {
    constexpr std::array names{"double", "float", "std::complex<double>", "std::complex<float>"};
    return names.at(type);
}

/* A fault that one rank finds must fail the call on all. */
inline void refuse(const std::string &text) {
    wefft_refuse(WEFFT_INVALID, text.c_str());
}

template <typename T> void require_type(const char *role, wefft_type type) {
    if (type_of<T>() != type)
        refuse(std::string("the ") + role + " has the wrong type: it is " + name_of(type_of<T>()) +
               ", and must be " + name_of(type));
}

/* A pointer is taken to have room. Anything else has data() and size(). */
template <typename Array> auto *address_of(Array &array, const char *role, size_t bytes) {
    if constexpr (std::is_pointer_v<Array>) {
        return array;
    } else {
        const size_t held = std::size(array) * sizeof *std::data(array);
        if (held < bytes)
            refuse(std::string("the ") + role + " is too small: it has " + std::to_string(held) +
                   " bytes, and needs " + std::to_string(bytes));
        return std::data(array);
    }
}

template <typename Array>
using element_of = std::remove_pointer_t<decltype(address_of(std::declval<Array &>(), "", 0))>;

/* No exception may pass through the library, so a function's first one waits for the run's end. */
template <typename Function> class guarded {
  public:
    explicit guarded(Function &function) : function_(function) {}

    template <typename Argument> void operator()(const Argument &argument) noexcept {
        try {
            if (!has_thrown_)
                function_(argument);
        } catch (...) {
            if (!has_thrown_.exchange(true))
                thrown_ = std::current_exception();
        }
    }

    void finish(wefft_status status) const {
        if (thrown_)
            std::rethrow_exception(thrown_);
        check(status);
    }

  private:
    Function &function_;
    std::atomic<bool> has_thrown_{false};
    std::exception_ptr thrown_;
};

} // namespace detail

/* The arrays of a run are pointers, or containers such as std::vector and wefft::allocation. A
 * wrong element type, or a container that is too small, fails the run on all ranks. */
class plan {
  public:
    plan() = default;

    /* Without a communicator, a plan is local. */
    explicit plan(const wefft_problem &wanted) {
        create(wanted, wefft_plan_create_local, &wanted);
    }
    plan(MPI_Comm comm, const wefft_problem &wanted) {
        create(wanted, wefft_plan_create, comm, &wanted);
    }

    plan(const wefft_problem &wanted, const wefft_halo &halo) {
        create(wanted, wefft_halo_create_local, &wanted, &halo);
        types_.fill(type_on(halo.side));
    }
    plan(MPI_Comm comm, const wefft_problem &wanted, const wefft_halo &halo) {
        create(wanted, wefft_halo_create, comm, &wanted, &halo);
        types_.fill(type_on(halo.side));
    }

    plan(const wefft_problem &wanted, const wefft_operator &op) : operator_(op) {
        create(wanted, wefft_operator_create_local, &wanted, &op);
    }
    plan(MPI_Comm comm, const wefft_problem &wanted, const wefft_operator &op) : operator_(op) {
        create(wanted, wefft_operator_create, comm, &wanted, &op);
    }

    /* NULL in a plan that is empty, or has been moved from. */
    wefft_plan *get() const noexcept {
        return plan_.get();
    }

    wefft_box box(wefft_side side) const {
        return wefft_plan_box(get(), side);
    }
    size_t bytes(wefft_side side) const {
        return wefft_plan_bytes(get(), side);
    }

    std::vector<double> wavenumbers(int axis, double length) const {
        return along(wefft_plan_wavenumbers, axis, length);
    }
    std::vector<double> odd_wavenumbers(int axis, double length) const {
        return along(wefft_plan_odd_wavenumbers, axis, length);
    }
    std::vector<double> weights(int axis) const {
        return along(wefft_plan_weights, axis);
    }

    /* Collective. So many arrays of a side, in a row. In place, each has room for either side. */
    template <typename T> allocation<T> allocate(wefft_side side, size_t arrays = 1) {
        detail::require_type<T>("allocation", type_on(side));
        const size_t room = std::max(bytes(side), is_in_place_ ? bytes(opposite(side)) : 0);
        const size_t each = (room + sizeof(T) - 1) / sizeof(T) * sizeof(T);
        const size_t total = each > 0 && arrays > SIZE_MAX / each ? SIZE_MAX : each * arrays;
        void *memory = nullptr;
        check(wefft_allocate(get(), total, &memory));
        return {memory, total / sizeof(T)};
    }

    template <typename From, typename To> void forward(const From &from, To &&to) {
        check(wefft_forward(get(), source(from, WEFFT_IN), target(to, WEFFT_OUT)));
    }
    template <typename From, typename To> void backward(const From &from, To &&to) {
        check(wefft_backward(get(), source(from, WEFFT_OUT), target(to, WEFFT_IN)));
    }

    /* The arrays must last until the run has ended, so no temporary container is taken. */
    template <typename From, typename To>
    run start(wefft_direction direction, From &&from, To &&to) {
        static_assert(lasts<From> && lasts<To>, "a started run needs arrays that outlive it");
        const wefft_side side = direction == WEFFT_BACKWARD ? WEFFT_OUT : WEFFT_IN;
        check(wefft_start(get(), direction, source(from, side), target(to, opposite(side))));
        return run(get());
    }
    void synchronize() {
        check(wefft_synchronize(get()));
    }

    template <typename From, typename Factor, typename To>
    void convolve(const From &from, const Factor &factor, To &&to) {
        multiply(wefft_convolve, WEFFT_IN, from, factor, to);
    }
    template <typename From, typename Factor, typename To>
    void modulate(const From &from, const Factor &factor, To &&to) {
        multiply(wefft_modulate, WEFFT_OUT, from, factor, to);
    }

    /* The callback takes a tile<T>. Its exception is thrown after the run, on its rank alone. */
    template <typename T, typename From, typename Callback, typename To>
    void convolve_with(const From &from, int axis, Callback callback, To &&to) {
        detail::require_type<T>("tile", type_on(WEFFT_OUT));
        detail::guarded<Callback> guard(callback);
        const auto visit = [](const wefft_tile *part, void *context) {
            (*static_cast<detail::guarded<Callback> *>(context))(
                tile<T>{part->box, part->first_field, part->fields, static_cast<T *>(part->data),
                        part->thread});
        };
        guard.finish(wefft_convolve_with(get(), source(from, WEFFT_IN), axis, visit, &guard,
                                         target(to, WEFFT_IN)));
    }

    /* For a plan that was made with a wefft_operator, as on a GPU. */
    template <typename From, typename To> void apply(const From &from, To &&to, void *context) {
        check(try_to_apply(from, to, context));
    }

    template <typename From>
    void save(wefft_side side, const From &array, const std::string &path) {
        check(
            wefft_save(get(), side, checked(array, "input", side, fields_on(side)), path.c_str()));
    }
    template <typename To> void load(wefft_side side, To &&array, const std::string &path) {
        check(
            wefft_load(get(), side, checked(array, "output", side, fields_on(side)), path.c_str()));
    }

  protected:
    template <typename From, typename To>
    wefft_status try_to_apply(const From &from, To &to, void *context) {
        const wefft_side side = opposite(operator_.side);
        return wefft_apply(get(), checked(from, "input", side, operator_.from_fields),
                           checked(to, "output", side, operator_.to_fields), context);
    }

  private:
    struct deleter {
        void operator()(wefft_plan *made) const noexcept {
            wefft_plan_destroy(made);
        }
    };

    template <typename Array>
    static constexpr bool lasts = std::is_lvalue_reference_v<Array> || std::is_pointer_v<Array>;

    template <typename Call, typename... Arguments>
    void create(const wefft_problem &wanted, Call call, Arguments... arguments) {
        wefft_plan *made = nullptr;
        check(call(arguments..., &made));
        plan_.reset(made);
        is_in_place_ = wanted.in_place;
        types_[WEFFT_IN] = wanted.type;
        check(wefft_problem_output(&wanted, &types_[WEFFT_OUT], nullptr));
    }

    static wefft_side opposite(wefft_side side) {
        return side == WEFFT_IN ? WEFFT_OUT : WEFFT_IN;
    }
    int fields_on(wefft_side side) const {
        return side == operator_.side ? 1 : operator_.from_fields;
    }
    wefft_type type_on(wefft_side side) const {
        return types_[side == WEFFT_OUT];
    }

    template <typename Array>
    detail::element_of<Array> *checked(Array &array, const char *role, wefft_side side,
                                       int fields) const {
        size_t needed = bytes(side);
        if (fields > 1 && needed > 0)
            needed += static_cast<size_t>((fields - 1) * box(side).field_stride) *
                      sizeof(detail::element_of<Array>);
        auto *address = detail::address_of(array, role, needed);
        detail::require_type<detail::element_of<Array>>(role, type_on(side));
        return address;
    }
    template <typename Array> const void *source(const Array &array, wefft_side side) const {
        return checked(array, "input", side, 1);
    }
    template <typename Array> void *target(Array &array, wefft_side side) const {
        return checked(array, "output", side, 1);
    }

    template <typename Call, typename From, typename Factor, typename To>
    void multiply(Call call, wefft_side side, const From &from, const Factor &factor, To &to) {
        constexpr wefft_type type = type_of<detail::element_of<const Factor>>();
        const size_t needed = wefft_plan_factor_bytes(get(), opposite(side), type);
        check(call(get(), source(from, side), detail::address_of(factor, "factor", needed), type,
                   target(to, side)));
    }

    template <typename Query, typename... Length>
    std::vector<double> along(Query query, int axis, Length... length) const {
        const bool exists = axis >= 0 && axis < WEFFT_MAX_DIMS;
        std::vector<double> values(exists ? static_cast<size_t>(box(WEFFT_OUT).count[axis]) : 0);
        check(query(get(), axis, length..., values.data()));
        return values;
    }

    std::unique_ptr<wefft_plan, deleter> plan_;
    std::array<wefft_type, 2> types_{};
    bool is_in_place_ = false;
    wefft_operator operator_{}; /* its side and its counts of fields */
};

/* A plan with an operator on the host. T is the element type of `side`. */
template <typename T> class operator_plan : public plan {
  public:
    using function_type = std::function<void(const points<T> &)>;

    operator_plan() = default;
    operator_plan(const wefft_problem &wanted, wefft_side side, int from_fields, int to_fields,
                  function_type function)
        : plan(wanted, describe(wanted, side, from_fields, to_fields)),
          function_(std::move(function)) {}
    operator_plan(MPI_Comm comm, const wefft_problem &wanted, wefft_side side, int from_fields,
                  int to_fields, function_type function)
        : plan(comm, wanted, describe(wanted, side, from_fields, to_fields)),
          function_(std::move(function)) {}

    /* The function's exception is thrown after the run, on its rank alone. */
    template <typename From, typename To> void apply(const From &from, To &&to) {
        detail::guarded<function_type> guard(function_);
        guard.finish(try_to_apply(from, to, &guard));
    }

  private:
    static wefft_operator describe(const wefft_problem &wanted, wefft_side side, int from_fields,
                                   int to_fields) {
        wefft_type output = WEFFT_F64;
        if (wefft_problem_output(&wanted, &output, nullptr) == WEFFT_OK)
            detail::require_type<T>("function", side == WEFFT_OUT ? output : wanted.type);
        wefft_operator op{};
        op.side = side;
        op.from_fields = from_fields;
        op.to_fields = to_fields;
        op.function = [](const wefft_points *given, void *context) {
            (*static_cast<detail::guarded<function_type> *>(context))(points<T>(*given));
        };
        return op;
    }

    function_type function_;
};

} // namespace wefft

#endif
