/* Segments: each rank makes an anonymous file, and its peers open that through /proc. */
#include "comm/segments.h"

#include "comm/agree.h"
#include "core/error.h"
#include "core/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t identity_of(const struct stat *facts) {
    return (uint64_t)facts->st_ino ^ (uint64_t)facts->st_dev << 48U;
}

static wefft_status create_file(wf_segment *mine) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && mine->bytes > limit.rlim_cur)
        return wf_fail(WEFFT_UNSUPPORTED, "shared memory would exceed the limit on file sizes");
    struct stat facts;
    mine->file = memfd_create("wefft", MFD_CLOEXEC);
    if (mine->file < 0 || fchmod(mine->file, S_IRUSR | S_IWUSR) != 0 ||
        ftruncate(mine->file, (off_t)mine->bytes) != 0 || fstat(mine->file, &facts) != 0)
        return wf_fail(WEFFT_UNSUPPORTED, "cannot create shared memory: %s", strerror(errno));
    mine->identity = identity_of(&facts);
    return WEFFT_OK;
}

/* Where ranks have process namespaces of their own, the path may lead to some other file. */
static wefft_status map_segment(wf_segment *segment, int rank) {
    char path[64];
    struct stat facts;
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", segment->process, segment->file);
    errno = ESRCH;
    bool is_theirs = stat(path, &facts) == 0 && identity_of(&facts) == segment->identity;
    int file = is_theirs ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return wf_fail(WEFFT_UNSUPPORTED, "cannot map the memory of rank %d: %s", rank,
                       strerror(errno));
    void *address = NULL;
    wefft_status status = wf_pages_map(file, segment->bytes, &address);
    segment->address = address;
    close(file);
    /* A limit on address space may have no room for all peers, and still for messages. */
    return status == WEFFT_OK ? WEFFT_OK : WEFFT_UNSUPPORTED;
}

static wefft_status map_all(const wf_team *team, wf_segments *segments) {
    segments->count = team->node_size;
    for (int i = 0; i < segments->count; i++)
        if (segments->of_rank[i].bytes > 0)
            WF_TRY(map_segment(&segments->of_rank[i], team->node_ranks[i]));
    return WEFFT_OK;
}

wefft_status wf_segments_open(const wf_team *team, size_t bytes, wf_segments *segments) {
    wf_segment mine = {.bytes = bytes, .process = getpid(), .file = -1};
    *segments = (wf_segments){.of_rank = calloc((size_t)team->node_size, sizeof mine)};
    wefft_status status =
        wf_agree(team->comm, segments->of_rank ? create_file(&mine) : wf_out_of_memory("a plan"));
    if (status == WEFFT_OK)
        status =
            wf_agree(team->comm, wf_team_gather_node(team, &mine, sizeof mine, segments->of_rank));
    if (status == WEFFT_OK)
        status = wf_agree(team->comm, map_all(team, segments));
    if (mine.file >= 0)
        close(mine.file);
    return status;
}

wefft_status wf_segments_open_one(const wf_team *team, size_t bytes, wf_segments *segments) {
    return wf_segments_open(team, team->rank == team->node_ranks[0] ? bytes : 0, segments);
}

void wf_segments_close(wf_segments *segments) {
    for (int i = 0; i < segments->count; i++)
        wf_pages_unmap(segments->of_rank[i].address, segments->of_rank[i].bytes);
    free(segments->of_rank);
    *segments = (wf_segments){0};
}
