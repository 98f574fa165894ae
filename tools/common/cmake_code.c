#include "common/cmake_code.h"

void cmake_code_quote(struct text *out, const char *value) {
    text_add(out, "\"");
    for (; value && *value; value++) {
        if (strchr("\\\"$", *value))
            text_add(out, "\\");
        text_append(out, value, 1);
    }
    text_add(out, "\"");
}
