// What a command is made of. main.c holds the table of commands.
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "judge/floors.h"
#include "package/package.h"
#include "read/scan.h"
#include "render/output.h"
#include "resolve/system.h"

enum status {
    STATUS_HOLDS,
    STATUS_FAILS,
    STATUS_USAGE
};

struct option_spec {
    const char *name;     // without dashes; NULL ends a table
    char letter;          // 0 if it has no short form
    const char *argument; // its name in the help; NULL for a switch
    const char *help;
};

// One run of a command.
struct call {
    struct arena *arena;
    const struct command *command;
    struct strings operands;
    struct map options;           // from an option's name to its values
    struct installables packages; // and stages, once they are read
    struct output output;
    const char **refusal; // if it is set, a refusal goes there and is not printed
    struct report report;
    struct store store;
    struct system system;
};

struct command {
    const char *name, *operands, *summary;
    // Tables of options; --json, --lines, --all and --help come with every command.
    const struct option_spec *options[4];
    const char *examples;
    enum status (*run)(struct call *call);
};

extern const struct command verify_command, symbols_command, probe_command, deps_command,
    diff_command, requires_command, snapshot_command, doctor_command;
// The options that call_scan reads.
extern const struct option_spec scan_options[];

// The options that describe the system, which call_set_up_system reads.
extern const struct option_spec system_options[];
// The options that describe an install, which call_install reads.
extern const struct option_spec install_options[];

enum scan_purpose {
    SCAN_TO_READ,   // in a folder, a damaged library is a warning, and an impostor is passed over
    SCAN_TO_VERIFY, // there must be a library, or a named file
    SCAN_TO_VERIFY_ANY, // a folder of programs will do
    SCAN_TO_COPY,       // likewise, and bad files are taken as they are
};

// In the order given; empty if the option is absent.
struct strings call_values(const struct call *call, const char *option);
// The last value, or NULL. A switch has the value "".
const char *call_value(const struct call *call, const char *option);
void call_add_value(struct call *call, const char *option, const char *value);
// Says that the call is wrong, on standard error and in the output's format.
enum status call_refuse(struct call *call, const char *cause, const char *format, ...)
    PRINTF_LIKE(3, 4);
// The same, for a step that answers whether the call may go on: it returns false.
bool call_reject(struct call *call, const char *cause, const char *format, ...) PRINTF_LIKE(3, 4);

// Each of the steps below returns false after call_reject.

// Without --timeout, the seconds are 0.
bool call_read_timeout(struct call *call, double *seconds);
bool call_read_ceilings(struct call *call, struct ceilings *ceilings);
bool call_read_policy(struct call *call, bool of_diff);
// The policy has been read.
bool call_read_baseline(struct call *call);

// Also installs the call's packages and stages on that system.
bool call_set_up_system(struct call *call);
// A path of the command line, as the store must be given it.
const char *call_locate(const struct call *call, const char *path);
// The same for an option that describes the target: a snapshot's /usr/bin/perl goes ahead of this
// host's.
const char *call_locate_on_target(const struct call *call, const char *path);

bool call_forbid_packages(struct call *call);
bool call_install(struct call *call);
// Whether the operand is a package, or lies in a stage.
bool call_is_installed(const struct call *call, const char *path);
// Scans such an operand. A package that call_install has not met is installed by itself.
bool call_scan_installed(struct call *call, struct scan *scan, const char *path);

// Bad files go into the report, and so does the lack of any file to work on.
bool call_scan(struct call *call, const struct strings *paths, enum scan_purpose purpose,
               struct scan *scan);
// Shows a line on a terminal's standard error once the run has taken a while. NULL clears it.
void call_progress(size_t done, const char *current);

#endif
