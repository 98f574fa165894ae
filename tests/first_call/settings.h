/* What configure would generate, for the programs that compile the core themselves. */
#ifndef TESTS_FIRST_CALL_SETTINGS_H
#define TESTS_FIRST_CALL_SETTINGS_H

/* What ixb_build_record returns. Set it before the first call. */
extern char test_build_record[128];

#endif
