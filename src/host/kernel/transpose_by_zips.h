/* Transposing LANES vectors, for vector sets in which a zip is two instructions. */
#ifndef WF_HOST_KERNEL_TRANSPOSE_BY_ZIPS_H
#define WF_HOST_KERNEL_TRANSPOSE_BY_ZIPS_H

/* A perfect shuffle rotates the bits of a scalar's index by one; log2(LANES) of them swap its row
 * and its column. */
WF_INLINE void transpose(vector rows[LANES]) {
    WF_UNROLL
    for (int round = 0; round < __builtin_ctz(LANES); round++) {
        vector zipped[LANES];
        WF_UNROLL
        for (int64_t i = 0; i < LANES / 2; i++)
            zip(rows[i], rows[i + LANES / 2], &zipped[2 * i], &zipped[2 * i + 1]);
        WF_UNROLL
        for (int i = 0; i < LANES; i++)
            rows[i] = zipped[i];
    }
}

#endif
