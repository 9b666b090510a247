/* Read-only tables that the plans of a process share. One is built for the first who asks for it,
 * and freed after the last. Any thread may call these, and so may the child of a fork. */
#ifndef WF_CORE_TABLES_H
#define WF_CORE_TABLES_H

#include <wefft.h>

/* A table is a struct of `size` bytes, and whatever that points to. */
typedef struct {
    size_t size;
    /* Fills a zeroed table from the request's recipe, and adds what it allocates to *bytes.
     * Whatever the status, the table is passed to `clear`. */
    wefft_status (*fill)(const void *recipe, void *table, int64_t *bytes);
    void (*clear)(void *table);
} wf_table_type;

enum { WF_TABLE_KEY_LENGTH = 12 };

typedef struct {
    const wf_table_type *type;
    int64_t key[WF_TABLE_KEY_LENGTH]; /* all in the recipe that bears on the contents */
    const void *recipe;
} wf_table_request;

/* The bytes of the tables that one plan uses, each counted once. It begins zeroed. */
typedef struct {
    int64_t bytes;
} wf_table_account;

/* One plan's reference to a table. */
typedef struct wf_table_reference wf_table_reference;

/* The account may be NULL, and otherwise outlives the reference. A failure sets that to NULL. */
wefft_status wf_table_acquire(const wf_table_request *request, wf_table_account *account,
                              wf_table_reference **reference);
const void *wf_table_of(const wf_table_reference *reference);

/* Once for each time that it was acquired. Takes NULL. */
void wf_table_release(wf_table_reference *reference);

#endif
