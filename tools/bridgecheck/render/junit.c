#include "render/reporters.h"

#include "common/utf8.h"

#include <time.h>

struct test_cases {
    LIST_OF(struct file_result);
};

// XML cannot hold control characters, even as references, so they are spelled out.
static void write_xml(FILE *out, const char *text) {
    for (size_t length = 0; *text; text += length ? length : 1) {
        uint32_t character = 0;
        length = utf8_decode(text, &character);
        if (!length || utf8_is_control(character) || (character | 1) == 0xffff) {
            for (size_t i = 0; i < length || i == 0; i++)
                fprintf(out, "\\x%02x", (unsigned char)text[i]);
        } else if (strchr("<>&\"", *text)) {
            fprintf(out, "&#%d;", *text);
        } else {
            fwrite(text, 1, length, out);
        }
    }
}

static void write_xml_finding(FILE *out, struct arena *arena, const struct finding *finding) {
    write_xml(out,
              arena_printf(arena, "%s: %s: %s (%s): %s. Fix: %s",
                           report_severity_name(finding->severity),
                           finding->file ? finding->file : "bridgecheck", finding->code,
                           finding->cause, finding->message, finding->hint ? finding->hint : ""));
    fputc('\n', out);
}

// A failure that belongs to no checked file, such as a broken link, is a case of its own.
static struct test_cases test_cases_of(const struct report *report) {
    struct arena *arena = report->arena;
    struct test_cases cases = {0};
    bool *placed = ARENA_NEW(arena, bool, report->findings.count);
    for (size_t i = 0; i < report->files.count; i++) {
        struct file_result file = report->files.items[i];
        LIST_PUSH(arena, &cases, file);
        for (size_t n = 0; n < file.findings.count; n++)
            placed[file.findings.items[n]] = true;
    }
    for (size_t i = 0; i < report->findings.count; i++) {
        const struct finding *finding = &report->findings.items[i];
        if (placed[i] || !report_fails_on(report, finding))
            continue;
        struct file_result alone = {.path = finding->file ? finding->file : "bridgecheck"};
        LIST_PUSH(arena, &alone.findings, i);
        LIST_PUSH(arena, &cases, alone);
    }
    return cases;
}

static void write_test_case(FILE *out, const struct report *report,
                            const struct file_result *file) {
    fputs("    <testcase classname=\"bridgecheck\" time=\"0\" name=\"", out);
    write_xml(out, file->path);
    fputs("\">", out);
    bool opened = false;
    for (size_t i = 0; !file->ok && i < file->findings.count; i++) {
        const struct finding *finding = &report->findings.items[file->findings.items[i]];
        if (!report_fails_on(report, finding))
            continue;
        if (!opened) {
            fprintf(out, "<failure type=\"%s/%s\" message=\"", finding->code, finding->cause);
            write_xml(out, finding->message);
            fputs("\">", out);
        }
        opened = true;
        write_xml_finding(out, report->arena, finding);
    }
    fprintf(out, "%s</testcase>\n", opened ? "</failure>" : "");
}

void junit_write(FILE *out, const struct report *report) {
    struct test_cases cases = test_cases_of(report);
    size_t failures = 0;
    for (size_t i = 0; i < cases.count; i++)
        failures += !cases.items[i].ok;
    char now[32];
    strftime(now, sizeof now, "%Y-%m-%dT%H:%M:%S", gmtime(&(time_t){time(NULL)}));
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"bridgecheck verify\" package=\"bridgecheck\" id=\"0\" "
            "hostname=\"localhost\" timestamp=\"%s\" time=\"0\" tests=\"%zu\" failures=\"%zu\" "
            "errors=\"0\">\n    <properties><property name=\"version\" value=\"" BRIDGECHECK_VERSION
            "\"/></properties>\n",
            now, cases.count, failures);
    for (size_t i = 0; i < cases.count; i++)
        write_test_case(out, report, &cases.items[i]);
    fputs("    <system-out>", out);
    for (size_t i = 0; i < report->findings.count; i++)
        if (!report_fails_on(report, &report->findings.items[i]))
            write_xml_finding(out, report->arena, &report->findings.items[i]);
    fputs("</system-out>\n    <system-err/>\n  </testsuite>\n</testsuites>\n", out);
}
