/* The order in which a kernel takes the tiles of two passes through L2. Both the host and the
 * kernel compile this.
 *
 * The planes are cut into slices. The second pass follows the first some tiles behind, and waits
 * for each slice to be complete. If the slices take turns in a ring, the first pass also waits for
 * a slice's place to be free. Each block draws a ticket as it starts, and a tile waits only for
 * lower tickets, which running blocks hold. So no order of blocks, and no number of them, can make
 * the kernel hang. */
#ifndef WF_CUDA_KERNELS_TICKETS_H
#define WF_CUDA_KERNELS_TICKETS_H

#ifdef __CUDACC__
#define WF_BOTH_SIDES __device__ __forceinline__
#else
#define WF_BOTH_SIDES static inline
#endif

typedef struct {
    unsigned slices;
    unsigned tiles[2]; /* of each pass, in a slice */
    unsigned lead;     /* of the first pass: at least a slice's tiles, and at most all */
    unsigned ring;     /* slices that have a place: all, or at least 1 + lead / tiles[0] */
} wf_ticket_order;

typedef struct {
    unsigned pass, slice, tile;
} wf_ticket;

WF_BOTH_SIDES unsigned wf_ticket_count(const wf_ticket_order *order) {
    return order->slices * (order->tiles[0] + order->tiles[1]);
}

/* After the lead the passes alternate in proportion to their tiles, until the first has no more. */
WF_BOTH_SIDES wf_ticket wf_ticket_of(const wf_ticket_order *order, unsigned number) {
    unsigned firsts = order->slices * order->tiles[0], both = order->tiles[0] + order->tiles[1];
    unsigned pass = 0, index = number;
    if (number >= order->lead) {
        unsigned rounds = (number - order->lead) / both, rest = (number - order->lead) % both;
        unsigned seconds = rounds * order->tiles[1] + rest * order->tiles[1] / both;
        pass = rest * order->tiles[1] % both >= order->tiles[0];
        index = pass ? seconds : number - seconds;
        if (number - seconds >= firsts) {
            pass = 1;
            index = number - firsts;
        }
    }
    unsigned tiles = pass ? order->tiles[1] : order->tiles[0];
    wf_ticket ticket = {pass, index / tiles, index % tiles};
    return ticket;
}

/* Whether the tile needs all of the other pass's tiles in some slice to be done, and in which. */
WF_BOTH_SIDES bool wf_ticket_awaits(const wf_ticket_order *order, wf_ticket ticket,
                                    unsigned *slice) {
    *slice = ticket.pass ? ticket.slice : ticket.slice - order->ring;
    return ticket.pass || ticket.slice >= order->ring;
}

enum { WF_MOST_SLICE_TILES = 1 << 15 }; /* of one pass, so that the products above have 32 bits */

#endif
