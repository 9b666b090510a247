/* The operations that AVX2 and AVX-512 spell alike, given `vector` and OPERATION. */
#ifndef WF_HOST_KERNEL_VECTOR_X86_H
#define WF_HOST_KERNEL_VECTOR_X86_H

enum { LANES = sizeof(vector) / sizeof(scalar) };

WF_INLINE vector splat(scalar value) {
    return OPERATION(set1)(value);
}

WF_INLINE vector multiply_add(vector a, vector b, vector c) {
    return OPERATION(fmadd)(a, b, c);
}

WF_INLINE vector multiply_sub(vector a, vector b, vector c) {
    return OPERATION(fmsub)(a, b, c);
}

WF_INLINE vector negated_multiply_add(vector a, vector b, vector c) {
    return OPERATION(fnmadd)(a, b, c);
}

WF_INLINE void store_nontemporal(char *to, vector value) {
    OPERATION(stream)((scalar *)to, value);
}

#endif
