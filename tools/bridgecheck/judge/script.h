// The program that an interpreter runs for --load and --import.
#ifndef JUDGE_SCRIPT_H
#define JUDGE_SCRIPT_H

// Arguments: load or import; torch or plain; the file; its module name; the number of preloads;
// the preloads; the attributes to look for. It answers with lines on CHILD_REPLY_FD: "step <what it
// is about to do>", "has <attribute>", and last "done" or "error <why>".
extern const char python_script[];

#endif
