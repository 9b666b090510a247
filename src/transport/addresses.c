/* Each receiver tells each sender the destination of every message, in the messages' own order. */
#include "transport/addresses.h"

#include "comm/agree.h"
#include "core/error.h"

#include <stdlib.h>

/* All receives are posted before the first send, so the sends may block. */
static int exchange(const wf_transport_setup *setup, const wf_step *step,
                    wf_destination *destinations, MPI_Request *requests) {
    const wf_team *team = setup->team;
    int tag = team->first_tag + WF_TAG_READY;
    int code = MPI_SUCCESS;
    int64_t count = 0;
    for (int64_t i = 0; i < step->sweep.piece_count && code == MPI_SUCCESS; i++)
        if (step->sweep.pieces[i].route == WF_ROUTE_MESSAGE)
            code = MPI_Irecv(&destinations[i], 2, MPI_INT64_T, step->sweep.pieces[i].peer, tag,
                             team->comm, &requests[count++]);
    for (int64_t i = 0; i < step->arrival_count && code == MPI_SUCCESS; i++) {
        wf_destination destination = {step->arrivals[i].packed_buffer,
                                      wf_arrival_offset(setup, &step->arrivals[i])};
        if (step->arrivals[i].route == WF_ROUTE_MESSAGE)
            code = MPI_Send(&destination, 2, MPI_INT64_T, step->arrivals[i].peer, tag, team->comm);
    }
    for (int64_t i = 0; i < count && code == MPI_SUCCESS; i++)
        code = MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    return code;
}

wefft_status wf_addresses_exchange(const wf_transport_setup *setup, wf_addresses *addresses) {
    MPI_Comm comm = setup->team->comm;
    *addresses = (wf_addresses){0};
    for (int number = 0; number < WF_MOST_STEPS; number++) {
        const wf_step *step = wf_exchange_at(setup, number);
        if (!step)
            continue;
        size_t room = (size_t)step->sweep.piece_count + 1;
        wf_destination *destinations = calloc(room, sizeof *destinations);
        MPI_Request *requests = calloc(room, sizeof(MPI_Request));
        addresses->of_piece[number] = destinations;
        wefft_status status =
            wf_agree(comm, destinations && requests ? WEFFT_OK : wf_out_of_memory("a plan"));
        if (status == WEFFT_OK)
            status = wf_agree(comm, wf_mpi_status(exchange(setup, step, destinations, requests),
                                                  "an exchange of addresses"));
        free(requests);
        WF_TRY(status);
    }
    return WEFFT_OK;
}

void wf_addresses_free(wf_addresses *addresses) {
    for (int number = 0; number < WF_MOST_STEPS; number++)
        free(addresses->of_piece[number]);
    *addresses = (wf_addresses){0};
}
