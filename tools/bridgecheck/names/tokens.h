// Cuts a C++ declaration, typed or demangled, into words and punctuation.
#ifndef NAMES_TOKENS_H
#define NAMES_TOKENS_H

#include "common/text.h"

// "::", "&&", "...", "~Name", "(anonymous namespace)" and an operator's whole name are one token
// each. ABI tags are dropped.
struct strings tokens_split(struct arena *arena, const char *declaration);
bool token_is_word(const char *token);
bool token_is_operator(const char *token);
// Whether a byte can be part of an identifier.
bool token_character(char c);
// How many such bytes start at `at`.
size_t token_word_length(const char *at);
// 1 for an opening bracket, -1 for a closing one, else 0.
int token_nesting(const char *token);

#endif
