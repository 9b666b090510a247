/* Puts this rank to sleep at random moments. */
#ifndef TESTS_FAULTS_NAPS_H
#define TESTS_FAULTS_NAPS_H

void begin_naps(void);

/* Expects that there was one. */
void end_naps(void);

#endif
