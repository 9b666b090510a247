/* Prints what the .npy reader makes of each argument as a header's type: NumPy's usual code, with s
 * for swapped bytes, or "refused". */
#include "files/npy_header.h"

int main(int argc, char **argv) {
    enum { TEXT_OFFSET = 10, TEXT_SIZE = 118 };
    for (int i = 1; i < argc; i++) {
        char file[TEXT_OFFSET + TEXT_SIZE + 1] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1};
        char complaint[WF_NPY_COMPLAINT_SIZE];
        int length = snprintf(file + TEXT_OFFSET, TEXT_SIZE,
                              "{'descr': %.60s, 'fortran_order': False, 'shape': (2,)}", argv[i]);
        file[TEXT_OFFSET - 2] = (char)length;
        wf_npy_header header;
        if (wf_npy_parse_header(file, sizeof file, &header, complaint))
            printf("%c%d%s\n", header.element.family, header.element.bytes,
                   header.element.swapped && header.element.bytes > 1 ? "s" : "");
        else
            puts("refused");
    }
    return 0;
}
