/* Stands for a library that is too old to have any of the functions that are wanted. */
const int wefft_old_library = 1;
