// How the sanitized checker behaves in the scenario tests. Its arenas live until it exits, the
// tests set LD_PRELOAD, and a report must not pass for the checker's own status of 1.
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

const char *__asan_default_options(void) {
    return "detect_leaks=0:verify_asan_link_order=0:exitcode=99";
}

const char *__ubsan_default_options(void) {
    return "print_stacktrace=1:exitcode=99";
}
