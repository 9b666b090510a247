/* Making and running a served plan: Wefft's plans, between the mixings of any halfcomplex axes. */
#include "plan.h"

#include "halfcomplex.h"
#include "problems.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* No plan of FFTW's begins with this address. */
static const char SIGNATURE;

struct served_plan {
    const char *signature;
    pool_user user;
    void *in, *out;
    size_t source_bytes;
    bool in_place; /* Wefft's plans are, whatever the program's arrays */
    wefft_direction direction;
    int transform_count, mixing_count;
    wefft_plan **transforms;
    mixing *mixings;
    double operations;
    char *description;
};

bool is_served(const void *handle) {
    const char *signature = NULL;
    if (handle)
        memcpy(&signature, handle, sizeof signature);
    return signature == &SIGNATURE;
}

void end_job(const char *subject, const char *cause) {
    fprintf(stderr, "wefft: %s: %s\n", subject, cause);
    usleep(200000); /* a launcher drops what it has yet to pass on when the job ends */
    int has_begun = 0, has_ended = 0;
    MPI_Initialized(&has_begun);
    MPI_Finalized(&has_ended);
    if (has_begun && !has_ended)
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

static double count_points(const request *wanted) {
    double points = 1;
    for (int d = 0; d < wanted->ndim; d++)
        points *= (double)wanted->shape[d];
    return points;
}

/* Of a rank's array, on average. */
static double mean_scalars(const request *wanted) {
    int ranks = 1;
    MPI_Comm_size(wanted->comm, &ranks);
    return count_points(wanted) * (double)wanted->fields * (wanted->family == DFT ? 2 : 1) / ranks;
}

static double estimate_operations(const request *wanted) {
    return wanted->family == TRANSPOSE ? 0
                                       : 2.5 * mean_scalars(wanted) * log2(count_points(wanted));
}

/* The small workspace costs up to half the speed. A program that works in place is short of memory,
 * so it gets that from the size on at which memory=low keeps its bound. */
static bool is_large(const request *wanted, bool in_place) {
    return mean_scalars(wanted) * (double)scalar_bytes(wanted) >= (in_place ? 32 << 20 : 256 << 20);
}

static void free_plan(served_plan *plan) {
    if (!plan)
        return;
    pool_leave(&plan->user);
    free(plan->transforms);
    free(plan->mixings);
    free(plan->description);
    free(plan);
}

static served_plan *allocate_plan(const request *wanted) {
    served_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return NULL;
    *plan = (served_plan){&SIGNATURE,
                          pool_join(wanted->comm),
                          .in = wanted->in,
                          .out = wanted->out,
                          .source_bytes = source_bytes(wanted),
                          .direction = direction_of(wanted),
                          .transforms = calloc((size_t)count_problems(wanted), sizeof(void *)),
                          .mixings = calloc((size_t)wanted->ndim, sizeof(mixing)),
                          .operations = estimate_operations(wanted)};
    size_t length = 0;
    FILE *text = open_memstream(&plan->description, &length);
    if (text)
        describe_request(wanted, text);
    if (text && fclose(text) == 0 && plan->user.shared && plan->transforms && plan->mixings)
        return plan;
    free_plan(plan);
    return NULL;
}

/* Steps that change the source work on a copy of it in the target. So does a large r2c or c2r,
 * since Wefft has no small workspace for padded rows out of place. */
static bool needs_to_work_in_place(const request *wanted) {
    for (int d = 0; d < wanted->ndim; d++)
        if (mixed_side(wanted, d) == WEFFT_IN)
            return true;
    bool is_padded = wanted->family == R2C || wanted->family == C2R;
    return count_problems(wanted) > 1 || (is_padded && is_large(wanted, false));
}

/* What may differ between ranks, as numbers of which the least counts. */
typedef struct {
    int threads, is_out_of_place, has_one_caller, has_plan;
} terms;

/* A rank without data may pass any pointers. */
static terms agree(const request *wanted, const served_plan *plan) {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    terms least = {level == MPI_THREAD_SINGLE ? 1 : wanted->threads,
                   !plan || wanted->in != wanted->out || plan->source_bytes == 0,
                   level != MPI_THREAD_MULTIPLE, plan != NULL};
    MPI_Allreduce(MPI_IN_PLACE, &least, sizeof least / sizeof(int), MPI_INT, MPI_MIN, wanted->comm);
    return least;
}

static wefft_status add_steps(served_plan *plan, const request *wanted, plan_settings settings) {
    wefft_status status = WEFFT_OK;
    if (wanted->fields == 0)
        return status;
    while (status == WEFFT_OK && plan->transform_count < count_problems(wanted)) {
        boxed_problem stated;
        state_problem(wanted, plan->transform_count, &stated);
        stated.problem.in_place = plan->in_place;
        status = pool_create_plan(&plan->user, wanted->comm, &stated.problem, settings,
                                  &plan->transforms[plan->transform_count++]);
    }
    for (int d = 0; d < wanted->ndim && status == WEFFT_OK; d++)
        if (mixed_side(wanted, d) >= 0)
            status = mixing_create(wanted, d, &plan->user, &plan->mixings[plan->mixing_count++]);
    return status;
}

static bool is_logging(void) {
    const char *options = getenv("WEFFT_OPTIONS");
    return options && strcasestr(options, "log=on");
}

static void tell_outcome(const served_plan *plan, MPI_Comm comm, wefft_status status) {
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    if (rank == 0 && status != WEFFT_OK)
        fprintf(stderr, "wefft: cannot serve %s: %s\n", plan->description, wefft_error_message());
    else if (rank == 0 && is_logging())
        fprintf(stderr, "wefft: serves %s\n", plan->description);
    if (status != WEFFT_OK)
        MPI_Barrier(comm); /* lest another rank end the job first */
}

served_plan *plan_create(const request *wanted) {
    served_plan *plan = fftw_would_refuse(wanted) ? NULL : allocate_plan(wanted);
    terms agreed = agree(wanted, plan);
    if (!plan || !agreed.has_plan) {
        free_plan(plan);
        return NULL;
    }
    plan->in_place = !agreed.is_out_of_place || needs_to_work_in_place(wanted);
    if (!agreed.has_one_caller)
        pool_allow_threads(&plan->user, wanted->comm);
    plan_settings settings = {agreed.threads, is_large(wanted, !agreed.is_out_of_place)};
    pool_begin_turn(&plan->user);
    wefft_status status = add_steps(plan, wanted, settings);
    pool_end_turn(&plan->user);
    tell_outcome(plan, wanted->comm, status);
    if (status == WEFFT_OK)
        return plan;
    plan_destroy(plan);
    return NULL;
}

static void require(const served_plan *plan, wefft_status status) {
    if (status != WEFFT_OK)
        end_job(plan->description, wefft_error_message());
}

static void run_mixings(const served_plan *plan, wefft_side side, void *array) {
    for (int i = 0; i < plan->mixing_count; i++)
        if (plan->mixings[i].side == side)
            require(plan, mixing_run(&plan->mixings[i], array));
}

static void run_steps(const served_plan *plan, const void *in, void *out) {
    if (pool_is_closed(&plan->user))
        end_job(plan->description, "MPI has been finalised");
    pool_begin_turn(&plan->user);
    run_mixings(plan, WEFFT_IN, out);
    for (int i = 0; i < plan->transform_count; i++)
        require(plan, (plan->direction == WEFFT_FORWARD ? wefft_forward : wefft_backward)(
                          plan->transforms[i], in, out));
    run_mixings(plan, WEFFT_OUT, out);
    pool_end_turn(&plan->user);
}

/* A copy makes the program's arrays suit Wefft's plans. */
void plan_run(const served_plan *plan, void *in, void *out) {
    size_t bytes = plan->source_bytes;
    if (bytes > 0 && (!in || (!out && plan->in_place)))
        end_job(plan->description, "an array is NULL");
    if (plan->in_place) {
        if (in != out && bytes > 0)
            memmove(out, in, bytes);
        run_steps(plan, out, out);
    } else if (in == out && bytes > 0) {
        void *copy = malloc(bytes);
        if (!copy)
            end_job(plan->description, "there is no memory to run this plan in place");
        run_steps(plan, memcpy(copy, in, bytes), out);
        free(copy);
    } else {
        run_steps(plan, in, out);
    }
}

void plan_run_as_planned(const served_plan *plan) {
    plan_run(plan, plan->in, plan->out);
}

void plan_destroy(served_plan *plan) {
    for (int i = 0; i < plan->mixing_count; i++)
        mixing_destroy(&plan->mixings[i], &plan->user);
    for (int i = 0; i < plan->transform_count; i++)
        pool_drop_plan(&plan->user, plan->transforms[i]);
    free_plan(plan);
}

double plan_operations(const served_plan *plan) {
    return plan->operations;
}

const char *plan_description(const served_plan *plan) {
    return plan->description;
}
