/* Reads the manual's table of walls, and checks each row against a second difference with ghost
 * values: wall_table docs/examples.md */
#include <math.h>
#include <string.h>
#include <wefft.h>

enum { MOST_POINTS = 13, WORD = 16 };

typedef struct {
    bool is_staggered, is_neumann[2];
    wefft_kind kind;
    int more_cells;    /* L / h, less n */
    double more_waves; /* k L / pi, less j */
} row;

static int find(const char *word, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    return -1;
}

static bool read_row(const char *line, row *found) {
    static const char *const choices[][9] = {
        {"on the walls ", "staggered "},
        {"Dirichlet", "Neumann"},
        {"Dirichlet", "Neumann"},
        {"DCT1", "DCT2", "DCT3", "DCT4", "DST1", "DST2", "DST3", "DST4"},
        {"n \u2212 1 ", "n ", "n + 1 "},
        {"j ", "j + \u00bd ", "j + 1 "}};
    char words[6][WORD];
    int picks[6];
    if (sscanf(line, "| %15[^|]| %15s | %15s | `WEFFT_%15[^`]` | %15[^|]| %15[^|]", words[0],
               words[1], words[2], words[3], words[4], words[5]) != 6)
        return false;
    for (int i = 0; i < 6; i++) {
        picks[i] = find(words[i], choices[i]);
        if (picks[i] < 0)
            return false;
    }
    *found = (row){picks[0] == 1,
                   {picks[1] == 1, picks[2] == 1},
                   (wefft_kind)(WEFFT_DCT1 + picks[3]),
                   picks[4] - 1,
                   picks[5] / 2.0};
    return true;
}

/* The value beyond the end point, given that point's and its inner neighbour's. */
static double ghost(const row *r, int wall, double end, double inner) {
    if (r->is_staggered)
        return r->is_neumann[wall] ? end : -end;
    return r->is_neumann[wall] ? inner : 0;
}

static bool holds(const row *r, int n) {
    /* In steps of 1, from the first wall to the first point, on to the last, and to the other. */
    double length = n - 1;
    for (int wall = 0; wall < 2; wall++)
        length += r->is_staggered ? 0.5 : !r->is_neumann[wall];
    double u[MOST_POINTS + 2] = {0}, difference[MOST_POINTS], spectra[2][MOST_POINTS],
                           k[MOST_POINTS];
    for (int i = 1; i <= n; i++)
        u[i] = sin(i * i + n);
    u[0] = ghost(r, 0, u[1], u[2]);
    u[n + 1] = ghost(r, 1, u[n], u[n - 1]);
    for (int i = 0; i < n; i++)
        difference[i] = u[i] - 2 * u[i + 1] + u[i + 2];
    wefft_problem problem = {.ndim = 1, .shape = {n}, .kind = {r->kind}};
    wefft_plan *plan = NULL;
    bool right = length == n + r->more_cells &&
                 wefft_plan_create(MPI_COMM_SELF, &problem, &plan) == WEFFT_OK &&
                 wefft_forward(plan, u + 1, spectra[0]) == WEFFT_OK &&
                 wefft_forward(plan, difference, spectra[1]) == WEFFT_OK &&
                 wefft_plan_wavenumbers(plan, 0, length, k) == WEFFT_OK;
    wefft_plan_destroy(plan);
    for (int j = 0; j < n && right; j++)
        right = fabs(k[j] * length / M_PI - (j + r->more_waves)) < 1e-13 &&
                fabs(spectra[0][j]) > 1e-4 &&
                fabs(spectra[1][j] + pow(2 * sin(k[j] / 2), 2) * spectra[0][j]) < 1e-13;
    return right;
}

int main(int argc, char **argv) {
    FILE *manual = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!manual)
        return 1;
    MPI_Init(&argc, &argv);
    int verified = 0; /* a bit for each combination of grid and walls */
    char line[1024];
    for (row r; fgets(line, sizeof line, manual);) {
        if (!read_row(line, &r))
            continue;
        bool right = holds(&r, 2) && holds(&r, 8) && holds(&r, MOST_POINTS);
        printf("%s %s", right ? "right" : "WRONG", line);
        if (right)
            verified |= 1 << (4 * r.is_staggered + 2 * r.is_neumann[0] + r.is_neumann[1]);
    }
    fclose(manual);
    MPI_Finalize();
    return verified == 0xff ? 0 : 1;
}
