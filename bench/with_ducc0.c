/* ducc0 on one rank, with a thread for each rank of its node.
 *
 * It is a Python module, so Python is loaded into this process, and with_ducc0.py hands ducc0 the
 * other peers' arrays. These declarations are of Python's stable ABI. */
#include "contender.h"

#include "loading.h"
#include "ranks.h"

#include <stdlib.h>
#include <sys/types.h>

extern const char ducc0_glue[];

enum { PY_FILE_INPUT = 257 };

static struct {
    void (*Py_SetProgramName)(const wchar_t *path);
    void (*Py_InitializeEx)(int with_signals);
    void *(*Py_CompileString)(const char *text, const char *file, int start);
    void *(*PyImport_ExecCodeModule)(const char *name, void *code);
    void *(*PyObject_CallMethod)(void *object, const char *name, const char *format, ...);
    void *(*PyObject_CallNoArgs)(void *callable);
    void *(*PyBytes_FromStringAndSize)(const char *bytes, ssize_t size);
    void *(*PyObject_Str)(void *object);
    const char *(*PyUnicode_AsUTF8AndSize)(void *text, ssize_t *size);
    void (*PyErr_Fetch)(void **type, void **value, void **traceback);
    void (*Py_DecRef)(void *object);
} python;

static void *glue;
static char remark[REMARK_SIZE]; /* ducc0's version, or why there is no glue */

/* Python's modules look for its symbols in the global scope. */
static bool load_python(void) {
    void *library = dlopen(PYTHON_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    return library && LOAD_FUNCTION(python, library, Py_SetProgramName) &&
           LOAD_FUNCTION(python, library, Py_InitializeEx) &&
           LOAD_FUNCTION(python, library, Py_CompileString) &&
           LOAD_FUNCTION(python, library, PyImport_ExecCodeModule) &&
           LOAD_FUNCTION(python, library, PyObject_CallMethod) &&
           LOAD_FUNCTION(python, library, PyObject_CallNoArgs) &&
           LOAD_FUNCTION(python, library, PyBytes_FromStringAndSize) &&
           LOAD_FUNCTION(python, library, PyObject_Str) &&
           LOAD_FUNCTION(python, library, PyUnicode_AsUTF8AndSize) &&
           LOAD_FUNCTION(python, library, PyErr_Fetch) && LOAD_FUNCTION(python, library, Py_DecRef);
}

/* The text of a call's result, or else of its exception. It is never freed. */
static const char *text_of(void *result) {
    void *type = NULL, *traceback = NULL;
    if (!result)
        python.PyErr_Fetch(&type, &result, &traceback);
    void *text = python.PyObject_Str(result);
    return text ? python.PyUnicode_AsUTF8AndSize(text, NULL) : "Python failed";
}

static void *must_return(void *result) {
    if (!result)
        give_up("running ducc0", text_of(NULL));
    return result;
}

static void start(void) {
    if (!load_python()) {
        (void)snprintf(remark, sizeof remark, "%s", dlerror());
        return;
    }
    /* Otherwise it takes the modules of the first Python in PATH, which launchers change. */
    python.Py_SetProgramName(L"" PYTHON_PROGRAM);
    python.Py_InitializeEx(false);
    void *code = must_return(python.Py_CompileString(ducc0_glue, "with_ducc0.py", PY_FILE_INPUT));
    void *module = python.PyImport_ExecCodeModule("with_ducc0", code);
    void *workers = module ? python.PyObject_CallMethod(module, "start", "i", ranks_on_node()) : 0;
    void *version = workers ? python.PyObject_CallMethod(module, "describe", NULL) : NULL;
    (void)snprintf(remark, sizeof remark, "%s", text_of(version));
    if (!version)
        return;
    glue = module;
    char *ids = (char *)text_of(workers);
    for (int rank = 1; *ids && rank < ranks_on_node(); rank++)
        lend_cores(rank, (pid_t)strtol(ids, &ids, 10));
}

static void *view_of(const entry *self, wefft_side side) {
    static const char *const dtypes[2][2] = {{"complex128", "complex64"}, {"float64", "float32"}};
    const wefft_box *box = &self->boxes[side];
    ssize_t size = self->problem.ndim * (ssize_t)sizeof(int64_t);
    return must_return(python.PyObject_CallMethod(
        glue, "view", "snnNN",
        dtypes[side == WEFFT_IN && has_real_input(self)][is_single_precision(self)],
        (ssize_t)self->arrays[side], (ssize_t)self->bytes[side],
        python.PyBytes_FromStringAndSize((const char *)box->count, size),
        python.PyBytes_FromStringAndSize((const char *)box->stride, size)));
}

static void create(entry *self) {
    if (!remark[0])
        start();
    set_remark(self, glue ? ENTRY_READY : ENTRY_MISSING, "%s", remark);
    if (glue && self->problem.in_place && has_real_input(self))
        set_remark(self, ENTRY_MISSING, "ducc0 has no real transform in place");
    if (self->status != ENTRY_READY)
        return;
    lay_out_whole_arrays(self);
    take_arrays(self, MEMORY_THREADED);
    for (int direction = 0; direction < 2; direction++)
        self->plans[direction] = must_return(
            python.PyObject_CallMethod(glue, "plan", "NNi", view_of(self, WEFFT_IN),
                                       view_of(self, WEFFT_OUT), direction == WEFFT_FORWARD));
}

static void run(entry *self, wefft_direction direction) {
    python.Py_DecRef(must_return(python.PyObject_CallNoArgs(self->plans[direction])));
}

static void destroy(entry *self) {
    for (int direction = 0; direction < 2; direction++)
        if (self->plans[direction])
            python.Py_DecRef(self->plans[direction]);
}

const contender ducc0_contender = {
    .alone = true, .is_peer = true, .create = create, .run = run, .destroy = destroy};
