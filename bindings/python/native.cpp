/* The module wefft._native: wefft.h and a little of MPI, call for call. Plans and arrays pass as
 * addresses, and communicators as Fortran handles. The package around it does all the checking. */
#include "native_mpi.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>

#include <wefft.h>

#include <cstdlib>
#include <optional>
#include <string>

namespace nb = nanobind;

namespace {

using address = uintptr_t;

void *pointer(address value) {
    return reinterpret_cast<void *>(value);
}

wefft_plan *plan_at(address value) {
    return static_cast<wefft_plan *>(pointer(value));
}

template <typename Call> auto released(Call call) {
    const nb::gil_scoped_release release;
    return call();
}

template <typename Item> int read_axes(nb::handle values, Item *axes) {
    int count = 0;
    for (const nb::handle value : values) {
        if (count == WEFFT_MAX_DIMS)
            throw nb::value_error("too many axes");
        axes[count++] = static_cast<Item>(nb::cast<int64_t>(value));
    }
    return count;
}

template <typename Item> Item read_field(nb::handle object, const char *name) {
    return static_cast<Item>(nb::cast<int64_t>(object.attr(name)));
}

nb::tuple tuple_of(const int64_t *values, int count) {
    nb::list list;
    for (int i = 0; i < count; i++)
        list.append(values[i]);
    return nb::tuple(list);
}

nb::tuple tuple_of(const wefft_box &box, int ndim) {
    return nb::make_tuple(tuple_of(box.start, ndim), tuple_of(box.count, ndim),
                          tuple_of(box.stride, ndim), box.field_stride);
}

/* Gives the call's status, and what it printed. */
template <typename Print> nb::tuple printed(Print print) {
    char *text = nullptr;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (file == nullptr)
        throw std::bad_alloc();
    const int status = released([&] { return print(file); });
    fclose(file);
    const nb::bytes bytes(text, size);
    free(text);
    return nb::make_tuple(status, bytes);
}

/* ---- Problems and plans ---- */

/* A wefft_problem with all that it points at. */
struct order {
    wefft_problem problem;
    wefft_halo halo;
    wefft_operator op;
    bool is_halo, is_operator;
    wefft_box boxes[2];
    std::string options, source;
};

const wefft_box *read_box(nb::handle given, wefft_box *box) {
    if (given.is_none())
        return nullptr;
    read_axes(given.attr("start"), box->start);
    read_axes(given.attr("count"), box->count);
    read_axes(given.attr("stride"), box->stride);
    box->field_stride = read_field<int64_t>(given, "field_stride");
    return box;
}

void read_operator(order *self, nb::handle given) {
    int fields[WEFFT_MAX_DIMS] = {};
    self->is_operator = read_axes(given.attr("operator_fields"), fields) > 0;
    self->op.side = read_field<wefft_side>(given, "side");
    self->op.from_fields = fields[0];
    self->op.to_fields = fields[1];
    self->op.function =
        reinterpret_cast<wefft_pointwise *>(nb::cast<address>(given.attr("function")));
    if (given.attr("source").is_none())
        return;
    self->source = nb::cast<nb::bytes>(given.attr("source")).c_str();
    self->op.source = self->source.c_str();
}

void read_order(order *self, nb::handle given) {
    wefft_problem &problem = (new (self) order())->problem;
    problem.ndim = read_axes(given.attr("shape"), problem.shape);
    problem.type = read_field<wefft_type>(given, "type");
    read_axes(given.attr("kind"), problem.kind);
    read_axes(given.attr("points"), problem.points);
    read_axes(given.attr("modes"), problem.modes);
    problem.batch = read_field<int64_t>(given, "batch");
    problem.in = read_box(given.attr("in_box"), &self->boxes[WEFFT_IN]);
    problem.out = read_box(given.attr("out_box"), &self->boxes[WEFFT_OUT]);
    problem.norm = read_field<wefft_norm>(given, "norm");
    problem.platform = read_field<wefft_platform>(given, "platform");
    problem.stream = pointer(nb::cast<address>(given.attr("stream")));
    problem.in_place = nb::cast<bool>(given.attr("in_place"));
    self->options = nb::cast<nb::bytes>(given.attr("options")).c_str();
    problem.options = self->options.c_str();
    self->is_halo = read_axes(given.attr("width"), self->halo.width) > 0;
    read_axes(given.attr("periodic"), self->halo.periodic);
    self->halo.side = read_field<wefft_side>(given, "side");
    read_operator(self, given);
}

/* Without a communicator the plan is local. A rank that refuses the call has no order. */
nb::tuple create(std::optional<MPI_Fint> comm, const order *wanted, bool is_retuned) {
    const wefft_problem *problem = wanted != nullptr ? &wanted->problem : nullptr;
    const wefft_halo *halo = wanted != nullptr && wanted->is_halo ? &wanted->halo : nullptr;
    wefft_plan *plan = nullptr;
    const nb::tuple outcome = printed([&](FILE *ranking) {
        if (wanted != nullptr && wanted->is_operator)
            return comm ? wefft_operator_create(MPI_Comm_f2c(*comm), problem, &wanted->op, &plan)
                        : wefft_operator_create_local(problem, &wanted->op, &plan);
        if (!comm && halo != nullptr)
            return wefft_halo_create_local(problem, halo, &plan);
        if (!comm)
            return is_retuned ? wefft_plan_tune_local(problem, nullptr, ranking, &plan)
                              : wefft_plan_create_local(problem, &plan);
        MPI_Comm ranks = MPI_Comm_f2c(*comm);
        if (halo != nullptr)
            return wefft_halo_create(ranks, problem, halo, &plan);
        return is_retuned ? wefft_plan_tune(ranks, problem, nullptr, ranking, &plan)
                          : wefft_plan_create(ranks, problem, &plan);
    });
    return nb::make_tuple(outcome[0], reinterpret_cast<address>(plan), outcome[1]);
}

void define_problems(nb::module_ &module) {
    nb::class_<order>(module, "Order").def("__init__", read_order);
    module.def("create", create, nb::arg().none(), nb::arg().none(), nb::arg());
    module.def(
        "destroy", [](address plan) { wefft_plan_destroy(plan_at(plan)); }, without_gil());
    module.def("output", [](const order &wanted) {
        wefft_type type = WEFFT_F64;
        int64_t shape[WEFFT_MAX_DIMS] = {};
        const int status = wefft_problem_output(&wanted.problem, &type, shape);
        return nb::make_tuple(status, int{type}, tuple_of(shape, wanted.problem.ndim));
    });
    module.def("schedule", [](const order &wanted, int ranks) {
        return printed(
            [&](FILE *file) { return wefft_print_schedule(&wanted.problem, ranks, file); });
    });
    module.def("split", [](nb::handle lengths, nb::handle parts, int rank) {
        int64_t shape[WEFFT_MAX_DIMS] = {};
        int grid[WEFFT_MAX_DIMS] = {};
        const int ndim = read_axes(lengths, shape);
        read_axes(parts, grid);
        return tuple_of(wefft_split(ndim, shape, grid, rank), ndim);
    });
    module.def("next_fast_size", [](int64_t least, int kind) {
        return wefft_next_fast_size(least, static_cast<wefft_kind>(kind));
    });
    module.def("info",
               [] { return printed([](FILE *file) { return wefft_print_info(file), 0; }); });
    module.def("option_table",
               [] { return printed([](FILE *file) { return wefft_print_options(file), 0; }); });
    module.def("version", wefft_version);
    module.def("error_message", [] { return nb::bytes(wefft_error_message()); });
    module.def("refuse", [](int status, const nb::bytes &message) {
        wefft_refuse(static_cast<wefft_status>(status), message.c_str());
    });
}

template <auto query> int wavenumbers(address plan, int axis, double length, address values) {
    return query(plan_at(plan), axis, length, static_cast<double *>(pointer(values)));
}

void define_queries(nb::module_ &module) {
    module.def("box", [](address plan, int side, int ndim) {
        return tuple_of(wefft_plan_box(plan_at(plan), static_cast<wefft_side>(side)), ndim);
    });
    module.def("box_of", [](address plan, int side, int ndim, int rank) {
        return tuple_of(wefft_plan_box_of(plan_at(plan), static_cast<wefft_side>(side), rank),
                        ndim);
    });
    module.def("interior", [](address plan, int ndim) {
        return tuple_of(wefft_halo_interior(plan_at(plan), nullptr), ndim);
    });
    module.def("owner", [](address plan, int side, nb::handle given) {
        int64_t index[WEFFT_MAX_DIMS] = {};
        read_axes(given, index);
        return wefft_plan_owner(plan_at(plan), static_cast<wefft_side>(side), index);
    });
    module.def("wavenumbers", wavenumbers<wefft_plan_wavenumbers>);
    module.def("odd_wavenumbers", wavenumbers<wefft_plan_odd_wavenumbers>);
    module.def("weights", [](address plan, int axis, address values) -> int {
        return wefft_plan_weights(plan_at(plan), axis, static_cast<double *>(pointer(values)));
    });
    module.def("workspace_bytes",
               [](address plan) { return wefft_plan_workspace_bytes(plan_at(plan)); });
    module.def("options",
               [](address plan) { return nb::bytes(wefft_plan_options(plan_at(plan))); });
    module.def("setup_time", [](address plan) {
        const wefft_setup_time time = wefft_plan_setup_time(plan_at(plan));
        return nb::make_tuple(time.total, time.paging);
    });
    module.def("report", [](address plan) {
        return printed([&](FILE *file) { return wefft_plan_report(plan_at(plan), file); });
    });
}

/* ---- Running ---- */

int run(address plan, bool is_backward, address from, address to) {
    return (is_backward ? wefft_backward : wefft_forward)(plan_at(plan), pointer(from),
                                                          pointer(to));
}

/* Without steps, the factor has the box's strides. */
int multiply(address plan, bool modulates, address from, address factor, int type, nb::handle steps,
             address to) {
    int64_t strides[WEFFT_MAX_DIMS] = {};
    const bool has_strides = read_axes(steps, strides) > 0;
    const nb::gil_scoped_release release;
    return (modulates ? wefft_modulate_strided : wefft_convolve_strided)(
        plan_at(plan), pointer(from), pointer(factor), static_cast<wefft_type>(type),
        has_strides ? strides : nullptr, pointer(to));
}

int start(address plan, bool is_backward, address from, address to) {
    return wefft_start(plan_at(plan), is_backward ? WEFFT_BACKWARD : WEFFT_FORWARD, pointer(from),
                       pointer(to));
}

/* No exception may pass through the library. */
template <typename... Rest>
void visit(void *function, const wefft_box &box, Rest... rest) noexcept {
    const nb::gil_scoped_acquire acquire;
    try {
        nb::handle(static_cast<PyObject *>(function))(tuple_of(box, WEFFT_MAX_DIMS), rest...);
    } catch (nb::python_error &error) {
        error.discard_as_unraisable("a callback of wefft's");
    }
}

void visit_tile(const wefft_tile *tile, void *function) noexcept {
    visit(function, tile->box, tile->first_field, tile->fields,
          reinterpret_cast<address>(tile->data), tile->thread);
}

void visit_points(const wefft_points *points, void *function) noexcept {
    visit(function, points->box, reinterpret_cast<address>(points->from),
          reinterpret_cast<address>(points->to), points->thread);
}

int apply(address plan, address from, address to, address context) {
    return wefft_apply(plan_at(plan), pointer(from), pointer(to), pointer(context));
}

int convolve_with(address plan, address from, int axis, nb::handle function, address to) {
    return wefft_convolve_with(plan_at(plan), pointer(from), axis, visit_tile, function.ptr(),
                               pointer(to));
}

int use_file(address plan, bool saves, int side, int64_t fields, address array,
             const nb::bytes &path) {
    const char *name = path.c_str();
    const auto which = static_cast<wefft_side>(side);
    return released([&] {
        return saves ? wefft_save_fields(plan_at(plan), which, fields, pointer(array), name)
                     : wefft_load_fields(plan_at(plan), which, fields, pointer(array), name);
    });
}

nb::tuple file_shape(const nb::bytes &path) {
    wefft_file_header header = {};
    wefft_read_header(path.c_str(), &header);
    return tuple_of(header.shape, header.ndim);
}

void define_runs(nb::module_ &module) {
    module.def("run", run, without_gil());
    module.def("multiply", multiply);
    module.def("apply", apply, without_gil());
    module.attr("VISIT_POINTS") = reinterpret_cast<address>(&visit_points);
    module.def("convolve_with", convolve_with, without_gil());
    module.def("use_file", use_file);
    module.def("file_shape", file_shape);
    module.def("start", start, without_gil());
    module.def("test", [](address plan) {
        bool is_done = false;
        const int status = released([&] { return wefft_test(plan_at(plan), &is_done); });
        return nb::make_tuple(status, is_done);
    });
    module.def(
        "wait", [](address plan) -> int { return wefft_wait(plan_at(plan)); }, without_gil());
    module.def("set_stream", [](address plan, address stream) -> int {
        return wefft_plan_set_stream(plan_at(plan), pointer(stream));
    });
    module.def(
        "synchronize", [](address plan) -> int { return wefft_synchronize(plan_at(plan)); },
        without_gil());
}

/* ---- Memory ---- */

/* Zero if the buffer is misaligned, or is to be written but read-only. */
address address_of(nb::handle array, bool is_written, size_t alignment) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(array.ptr(), &buffer, PyBUF_STRIDES) != 0)
        throw nb::python_error();
    const auto first = reinterpret_cast<address>(buffer.buf);
    const bool is_fit = first % alignment == 0 && !(is_written && buffer.readonly != 0);
    PyBuffer_Release(&buffer);
    return is_fit ? first : 0;
}

/* DLPack's DLManagedTensorVersioned. */
struct versioned_tensor {
    uint32_t major, minor;
    void *context, *deleter;
    uint64_t flags;
    nb::dlpack::dltensor tensor;
};

/* The capsule is not consumed, so it keeps the array alive, and frees it in the end. */
nb::tuple read_capsule(nb::handle capsule) {
    const uint64_t is_read_only_or_a_copy = 3;
    const bool is_versioned = PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0;
    void *content =
        PyCapsule_GetPointer(capsule.ptr(), is_versioned ? "dltensor_versioned" : "dltensor");
    if (content == nullptr)
        throw nb::python_error();
    const auto *versioned = static_cast<const versioned_tensor *>(content);
    if (is_versioned && versioned->major != 1)
        throw nb::value_error("the capsule's version of DLPack is not 1");
    const nb::dlpack::dltensor &tensor =
        is_versioned ? versioned->tensor : *static_cast<const nb::dlpack::dltensor *>(content);
    return nb::make_tuple(reinterpret_cast<address>(tensor.data) + tensor.byte_offset,
                          tensor.dtype.code, tensor.dtype.bits * tensor.dtype.lanes,
                          tuple_of(tensor.shape, tensor.ndim),
                          tuple_of(tensor.strides, tensor.strides == nullptr ? 0 : tensor.ndim),
                          !is_versioned || (versioned->flags & is_read_only_or_a_copy) == 0);
}

void define_memory(nb::module_ &module) {
    module.def("address_of", address_of);
    module.def("read_capsule", read_capsule);
    module.def("keep_for_ever", [](nb::handle value) { value.inc_ref(); });
    module.def("allocate", [](address plan, size_t bytes) {
        void *memory = nullptr;
        const int status = released([&] { return wefft_allocate(plan_at(plan), bytes, &memory); });
        return nb::make_tuple(status, reinterpret_cast<address>(memory));
    });
    module.def(
        "free", [](address memory) { wefft_free(pointer(memory)); }, without_gil());
    module.def(
        "set_workspace",
        [](address plan, address memory, size_t bytes) -> int {
            return wefft_plan_set_workspace(plan_at(plan), pointer(memory), bytes);
        },
        without_gil());
    module.def(
        "share_workspace",
        [](address plan, address other) -> int {
            return wefft_plan_share_workspace(plan_at(plan), plan_at(other));
        },
        without_gil());
}

} // namespace

NB_MODULE(_native, module) {
    nb::set_leak_warnings(false); /* plans may live until the process ends */
    define_problems(module);
    define_queries(module);
    define_runs(module);
    define_memory(module);
    define_mpi(module);
}
