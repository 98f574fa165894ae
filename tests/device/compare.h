/* Holds the device kernels, run by the emulation, against the host provider. */
#ifndef TESTS_DEVICE_COMPARE_H
#define TESTS_DEVICE_COMPARE_H

#include "core/kernel.h"
#include "device/picked.h"
#include "emulation.h"
#include "tensors.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Index values that no table here holds. */
enum {
    WILD_COUNT = 4
};
int64_t wild_index(int which, enum element_type type, int64_t table_size);

/* Group fixtures: two devices, and a stream on the second. */
int card_open(void **state);
int card_close(void **state);

/* A call on that stream. The current device stays the first. */
struct op_call call_on_card(enum operator_id op, enum element_type type);

#define DECLARE_ON_DEVICE(candidate) extern const struct op_kernel device_##candidate;
IXB_DEVICE_PICKED(DECLARE_ON_DEVICE)

/* The kernel under test: the one named after the operator, unless use_candidate() gave another. */
const struct op_kernel *device_kernel(enum operator_id op);
void use_candidate(enum operator_id op, const struct op_kernel *kernel); /* NULL undoes it */

/* Notes the tensors as they are, and runs the host's kernel. A test may then edit indices, and
 * edit the results into what it expects of those. */
void run_reference(const struct op_call *call);

/* Takes the tensors as they are for the expected result. Runs the device's kernel from the noted
 * state in each of several ways, compares every element of every tensor, and frees them all. */
void expect_from_device(const struct op_call *call);
void expect_from_device_in_one_way(const struct op_call *call);      /* for a large call */
void expect_from_device_without_a_graph(const struct op_call *call); /* if it needs scratch */

void expect_same_as_host(const struct op_call *call);

/* Runs the device's kernel once, checks what the emulation counted, and frees the tensors. Library
 * calls and copies are among the launches. */
void expect_work(struct op_call call, unsigned launches, unsigned library_gemms, unsigned waits);

/* Checks that the kernel declines the call with these words, and frees the tensors. */
void expect_decline(struct op_call call, const char *words);

/* A test of the matrix candidates. Warps of 64 run Iluvatar's form, and warps of 32 NVIDIA's. */
int use_matrix_units(void **state);
int leave_matrix_units(void **state);
#define ON_MATRIX_UNITS(test)                                                                      \
    cmocka_unit_test_setup_teardown(test, use_matrix_units, leave_matrix_units)

/* Calls `check` with every float type and every spacing. */
void in_every_form(void (*check)(enum element_type type, enum spacing spacing));

#endif
