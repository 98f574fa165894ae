#include "options.h"

#include "job.h"
#include "model.h"
#include "trial_settings.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char USAGE[] =
    "usage: ixbridge-trial [options]\n"
    "       ixbridge-trial --listing [--op NAMES] [--provider NAMES] [--function TEXT]\n"
    "       ixbridge-trial clocks [--json]\n"
    "\n"
    "Runs every candidate of the bridge against the host reference, times those that\n"
    "are right, and writes a profile that routes calls to the fastest.\n"
    "\n"
    "  --op NAMES           only these operators; commas separate names\n"
    "  --provider NAMES     only these providers or candidates; one named twice runs twice\n"
    "  --type NAMES         only these of fp32, fp16 and bf16\n"
    "  --model FILE         a Hugging Face config.json, whose sizes replace the default shapes\n"
    "  --tensor-parallel N  the number of cards that share that model (default 1)\n"
    "  --shape NAME=N,...   sizes in place of the default shapes; may be repeated. tokens\n"
    "                       hidden intermediate heads kv_heads head_size block_size context\n"
    "                       experts topk longest_context vocabulary delta_heads\n"
    "                       delta_key_heads delta_key_size delta_value_size\n"
    "  --seed N             other inputs (default 1)\n"
    "  --timeout SECONDS    the limit for one call (default 30)\n"
    "  --no-timing          only check the values\n"
    "  -o, --output FILE    the profile to write or add to (default trial-profile.txt)\n"
    "  --install            write it to the bridge's configuration folder\n"
    "  --no-profile         write none\n"
    "  --strict             fail for a candidate that serves no calls, too\n"
    "  --json               print the results as JSON\n"
    "  -v, --verbose        show the times of every type, not only fp16\n"
    "  --library FILE       another libixbridge.so than the one beside this program\n"
    "  --python EXE         load the bridge inside this interpreter\n"
    "  --listing            show the kernels' disassembly, and count vector instructions\n"
    "  --function TEXT      list the functions whose names hold this text\n"
    "  --disassembler EXE   list with this program, which takes objdump's options\n"
    "  -h, --help; --version\n"
    "\n"
    "Exit status: 0; 1 if a candidate that serves calls is wrong or could not be run;\n"
    "2 for trouble.\n"
    "Example: ixbridge-trial --op rms_norm --shape tokens=8,hidden=4096\n";

static const struct option LONG_OPTIONS[] = {
    {"op", required_argument, NULL, 'O'},
    {"provider", required_argument, NULL, 'P'},
    {"type", required_argument, NULL, 'T'},
    {"shape", required_argument, NULL, 'S'},
    {"model", required_argument, NULL, 'm'},
    {"tensor-parallel", required_argument, NULL, 'c'},
    {"seed", required_argument, NULL, 's'},
    {"timeout", required_argument, NULL, 't'},
    {"no-timing", no_argument, NULL, 'N'},
    {"output", required_argument, NULL, 'o'},
    {"install", no_argument, NULL, 'i'},
    {"no-profile", no_argument, NULL, 'n'},
    {"strict", no_argument, NULL, 'x'},
    {"json", no_argument, NULL, 'j'},
    {"verbose", no_argument, NULL, 'v'},
    {"library", required_argument, NULL, 'l'},
    {"python", required_argument, NULL, 'p'},
    {"listing", no_argument, NULL, 'L'},
    {"function", required_argument, NULL, 'f'},
    {"disassembler", required_argument, NULL, 'd'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {NULL, 0, NULL, 0},
};

// `known` lists the valid names. It is NULL for providers, which are checked once the bridge is
// loaded.
static void add_names(struct arena *arena, struct strings *list, const char *names,
                      const char *noun, const char *known) {
    struct strings parts = strings_split(arena, names, ",");
    for (size_t i = 0; i < parts.count; i++) {
        const char *name = string_trim(arena, parts.items[i]);
        if (known && (!*name || strchr(name, ' ') || !string_among(name, known)))
            give_up("'%s' is no %s. Choose among: %s", name, noun, known);
        strings_add(arena, list, name);
    }
}

static void add_shape(struct arena *arena, struct shapes *shapes, const char *text) {
    if (shapes->count == MAX_GIVEN_SHAPES)
        give_up("--shape may be given at most %d times", MAX_GIVEN_SHAPES);
    const char *problem = shape_parse(arena, text, &shapes->items[shapes->count++]);
    if (problem)
        give_up("--shape %s: %s", text, problem);
}

static double parse_seconds(const char *text) {
    char *end = NULL;
    double seconds = strtod(text, &end);
    if (*end || !(seconds >= 0.01 && seconds <= 86400))
        give_up("--timeout is '%s', but must be from 0.01 to 86400 seconds", text);
    return seconds;
}

static uint64_t parse_seed(const char *text) {
    char *end = NULL;
    errno = 0;
    uint64_t seed = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || errno)
        give_up("--seed is '%s', but must be a whole number from 0 to 2^64 - 1", text);
    return seed;
}

static int64_t parse_cards(const char *text) {
    char *end = NULL;
    long cards = strtol(text, &end, 10);
    if (*end || cards < 1 || cards > 1024)
        give_up("--tensor-parallel is '%s', but must be a whole number from 1 to 1024", text);
    return cards;
}

static void complete_shapes(struct arena *arena, struct options *options) {
    if (options->cards && !options->model)
        give_up("--tensor-parallel splits the model of --model, and none is given");
    if (options->model && options->shapes.count > MAX_GIVEN_SHAPES - MODEL_SHAPE_COUNT)
        give_up("beside --model, --shape may be given at most %d times",
                MAX_GIVEN_SHAPES - MODEL_SHAPE_COUNT);
    bool has_own_shapes = options->shapes.count > 0;
    if (options->model) {
        struct model_traits model = model_add_shapes(
            arena, options->model, options->cards ? options->cards : 1, &options->shapes);
        options->not_covered = model.not_covered;
        options->lacks_attention = model.has_latent_attention && !has_own_shapes;
        options->is_dense = !model.has_experts && !has_own_shapes;
        options->lacks_delta_net = !has_own_shapes && !options->shapes.items[0].delta_heads;
    } else if (!has_own_shapes) {
        options->shapes = shapes_default();
    }
}

#define SPACED_NAME(name) " " #name

static void take_value(struct arena *arena, struct options *options, int key, const char *value) {
    static const char operators[] = IXB_OPERATORS(SPACED_NAME);
    if (!*value)
        give_up("an option's value is empty. See --help");
    if (key == 'O')
        add_names(arena, &options->operators, value, "operator", operators + 1);
    else if (key == 'P')
        add_names(arena, &options->providers, value, "provider", NULL);
    else if (key == 'T')
        add_names(arena, &options->types, value, "type", "fp32 fp16 bf16");
    else if (key == 'S')
        add_shape(arena, &options->shapes, value);
    else if (key == 's')
        options->seed = parse_seed(value);
    else if (key == 't')
        options->seconds = parse_seconds(value);
    else if (key == 'c')
        options->cards = parse_cards(value);
    options->model = key == 'm' ? value : options->model;
    options->output = key == 'o' ? value : options->output;
    options->library = key == 'l' ? value : options->library;
    options->python = key == 'p' ? value : options->python;
    options->function = key == 'f' ? value : options->function;
    options->disassembler = key == 'd' ? value : options->disassembler;
}

static void take_flag(struct options *options, int key) {
    if (key == 'h' || key == 'V') {
        fputs(key == 'h' ? USAGE : "ixbridge-trial " TRIAL_VERSION "\n", stdout);
        exit(0);
    }
    options->no_timing |= key == 'N';
    options->install |= key == 'i';
    options->no_profile |= key == 'n';
    options->strict |= key == 'x';
    options->json |= key == 'j';
    options->verbose |= key == 'v';
    options->listing |= key == 'L';
}

struct options options_parse(struct arena *arena, int argc, char **argv) {
    struct options options = {.seconds = 30, .seed = 1};
    // Look for --json first, so that an error in an earlier option is reported in JSON too.
    for (int i = 1; i < argc; i++)
        if (string_equal(argv[i], "--json"))
            trouble_owes_json(true);
    for (int key = 0; (key = getopt_long(argc, argv, ":ho:v", LONG_OPTIONS, NULL)) != -1;) {
        if (key == ':')
            give_up("%s needs a value. See --help", argv[optind - 1]);
        if (key == '?')
            give_up("there is no option like '%s'. See --help", argv[optind - 1]);
        if (optarg)
            take_value(arena, &options, key, optarg);
        else
            take_flag(&options, key);
    }
    trouble_owes_json(options.json);
    options.clocks = optind < argc && string_equal(argv[optind], "clocks");
    if (optind + options.clocks < argc)
        give_up("'%s' is no command; the only one is `clocks`. To pick an operator, use --op",
                argv[optind + options.clocks]);
    if (options.install + options.no_profile + (options.output != NULL) > 1)
        give_up("give only one of --output, --install and --no-profile");
    options.listing |= options.function || options.disassembler;
    if (options.listing && options.clocks)
        give_up("give either --listing or `clocks`");
    complete_shapes(arena, &options);
    return options;
}
