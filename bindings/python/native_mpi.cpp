/* What the package itself asks of MPI: communicators, votes, and a deadline for its end. */
#include "native_mpi.h"

#include <csignal>
#include <list>
#include <stdexcept>
#include <string>
#include <unistd.h>
#include <vector>

namespace nb = nanobind;

namespace {

void check(int code) {
    if (code == MPI_SUCCESS)
        return;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    throw std::runtime_error(text);
}

bool is_alive() {
    int has_begun = 0, has_ended = 0;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    return has_begun != 0 && has_ended == 0;
}

/* Zero unless MPI is running. */
int world_size() {
    int size = 0;
    if (is_alive())
        check(MPI_Comm_size(MPI_COMM_WORLD, &size));
    return size;
}

struct {
    unsigned seconds;
    int status;
    char message[128];
    size_t length;
} deadline;

/* A launcher ends the job when a rank exits before it has finalised MPI. */
void exit_now(int /*signal*/) {
    [[maybe_unused]] const ssize_t written =
        write(STDERR_FILENO, deadline.message, deadline.length);
    _exit(deadline.status);
}

/* The time counts from the end of all Python code. Py_AtExit's functions run then, the last one
 * given first, and mpi4py finalises MPI in an earlier one. */
void limit_exit(unsigned seconds, int status) {
    int rank = 0;
    check(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
    deadline.seconds = seconds;
    deadline.status = status;
    deadline.length =
        snprintf(deadline.message, sizeof deadline.message,
                 "wefft: rank %d has failed, and ends the job after %u s\n", rank, seconds);
    Py_AtExit([] {
        std::signal(SIGALRM, exit_now);
        alarm(deadline.seconds);
    });
}

/* Unlike setattr, it also serves a built-in type. */
void set_type_attribute(const nb::type_object &kind, const char *name, nb::handle value) {
    auto *type = reinterpret_cast<PyTypeObject *>(kind.ptr());
#if PY_VERSION_HEX >= 0x030C0000
    const nb::object attributes = nb::steal(PyType_GetDict(type));
#else
    const nb::object attributes = nb::borrow(type->tp_dict);
#endif
    attributes[name] = value;
    PyType_Modified(type);
}

nb::str library_version() {
    char text[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(text, &length);
    return nb::str(text);
}

/* A number that no other communicator of this process has had; handles are used again. */
intptr_t serial_of(MPI_Fint handle) {
    static int key = MPI_KEYVAL_INVALID;
    static intptr_t last = 0;
    if (key == MPI_KEYVAL_INVALID)
        check(
            MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, nullptr));
    void *serial = nullptr;
    int is_found = 0;
    check(MPI_Comm_get_attr(MPI_Comm_f2c(handle), key, &serial, &is_found));
    if (is_found != 0)
        return reinterpret_cast<intptr_t>(serial);
    check(MPI_Comm_set_attr(MPI_Comm_f2c(handle), key, reinterpret_cast<void *>(++last)));
    return last;
}

nb::tuple rank_and_size(MPI_Fint handle) {
    int rank = 0, size = 0;
    check(MPI_Comm_rank(MPI_Comm_f2c(handle), &rank));
    check(MPI_Comm_size(MPI_Comm_f2c(handle), &size));
    return nb::make_tuple(rank, size);
}

bool have_same_ranks(MPI_Fint first, MPI_Fint second) {
    int result = MPI_UNEQUAL;
    check(MPI_Comm_compare(MPI_Comm_f2c(first), MPI_Comm_f2c(second), &result));
    return result == MPI_IDENT || result == MPI_CONGRUENT;
}

/* Unlike a duplicate, it has neither the user's attributes nor their grid. */
MPI_Fint copy_comm(MPI_Fint handle) {
    MPI_Comm copy = MPI_COMM_NULL;
    check(MPI_Comm_split(MPI_Comm_f2c(handle), 0, 0, &copy));
    return MPI_Comm_c2f(copy);
}

void free_comm(MPI_Fint handle) {
    MPI_Comm comm = MPI_Comm_f2c(handle);
    check(MPI_Comm_free(&comm));
}

/* All ranks' texts, one after another. */
nb::bytes join_texts(MPI_Fint handle, const nb::bytes &mine) {
    MPI_Comm comm = MPI_Comm_f2c(handle);
    const char *text = mine.c_str();
    const int length = static_cast<int>(mine.size());
    std::string all;
    {
        const nb::gil_scoped_release release;
        int size = 0;
        check(MPI_Comm_size(comm, &size));
        std::vector<int> lengths(size);
        std::vector<int> offsets(size + 1);
        check(MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, comm));
        for (int rank = 0; rank < size; rank++)
            offsets[rank + 1] = offsets[rank] + lengths[rank];
        all.resize(offsets.back());
        check(MPI_Allgatherv(text, length, MPI_BYTE, all.data(), lengths.data(), offsets.data(),
                             MPI_BYTE, comm));
    }
    return nb::bytes(all.data(), all.size());
}

/* It lives until test_vote has given its result, since MPI writes to it. */
struct vote {
    MPI_Comm comm;
    MPI_Request request = MPI_REQUEST_NULL;
    int is_yes = 0;
    bool is_cast = false;
    std::list<vote>::iterator place = {};
};

std::list<vote> votes; /* guarded by the GIL */

int cast(vote &self, bool is_yes) {
    self.is_yes = static_cast<int>(is_yes);
    self.is_cast = true;
    return MPI_Iallreduce(MPI_IN_PLACE, &self.is_yes, 1, MPI_INT, MPI_LAND, self.comm,
                          &self.request);
}

/* MPI_Finalize begins with these functions, the last one given first. */
template <void (*function)()> bool call_at_finalize() {
    const auto callback = [](MPI_Comm, int, void *, void *) { return function(), MPI_SUCCESS; };
    int key = MPI_KEYVAL_INVALID;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, nullptr));
    check(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr));
    check(MPI_Comm_free_keyval(&key));
    return true;
}

void cast_open_votes() {
    for (vote &each : votes)
        if (!each.is_cast)
            cast(each, false);
}

void await_votes() {
    for (vote &each : votes)
        MPI_Wait(&each.request, MPI_STATUS_IGNORE);
}

/* Comes before the first plan. A rank that leaves so waits for the others' votes only after the
 * library has told them, and has cast its own before that, as open_vote comes after the plan. */
void prepare_votes() {
    [[maybe_unused]] static const bool is_done = call_at_finalize<await_votes>();
}

uintptr_t open_vote(MPI_Fint handle) {
    [[maybe_unused]] static const bool is_done = call_at_finalize<cast_open_votes>();
    const auto place = votes.insert(votes.end(), vote{MPI_Comm_f2c(handle)});
    place->place = place;
    return reinterpret_cast<uintptr_t>(&*place);
}

/* Of a vote that is cast: None until all ranks have voted, and then whether all said yes. */
nb::object test_vote(uintptr_t address) {
    auto *self = reinterpret_cast<vote *>(address);
    int is_over = 0;
    check(MPI_Test(&self->request, &is_over, MPI_STATUS_IGNORE));
    if (is_over == 0)
        return nb::none();
    const bool is_yes = self->is_yes != 0;
    votes.erase(self->place);
    return nb::bool_(is_yes);
}

} // namespace

void define_mpi(nb::module_ &module) {
#ifdef OPEN_MPI
    module.attr("IS_OPEN_MPI") = true;
#else
    module.attr("IS_OPEN_MPI") = false;
#endif
    module.def("mpi_version", library_version);
    module.def("mpi_is_alive", is_alive);
    module.def("mpi_takes_threads", [] {
        int level = MPI_THREAD_SINGLE;
        MPI_Query_thread(&level);
        return level == MPI_THREAD_MULTIPLE;
    });
    module.def("world_size", world_size);
    module.def("limit_exit", limit_exit);
    module.def("set_type_attribute", set_type_attribute);
    module.def("serial_of", serial_of);
    module.def("rank_and_size", rank_and_size);
    module.def("have_same_ranks", have_same_ranks);
    module.def("copy_comm", copy_comm, without_gil());
    module.def("free_comm", free_comm, without_gil());
    module.def("join_texts", join_texts);
    module.def("prepare_votes", prepare_votes);
    module.def("open_vote", open_vote);
    module.def("cast_vote", [](uintptr_t address, bool is_yes) {
        check(cast(*reinterpret_cast<vote *>(address), is_yes));
    });
    module.def("test_vote", test_vote);
}
