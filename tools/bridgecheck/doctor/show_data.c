#include "doctor/show.h"
#include "doctor/tree.h"

static void data_of_corex(struct tree *top, const struct survey *survey) {
    const struct sdk *sdk = &survey->sdk;
    struct tree corex = tree_object(top, "corex");
    tree_bool(&corex, "found", sdk->root);
    tree_string(&corex, "reason", sdk->reason);
    tree_string(&corex, "root", sdk->root);
    tree_string(&corex, "version", sdk->version);
    tree_string(&corex, "library_dir", sdk->library_dir);
    tree_string(&corex, "cuinfer", sdk->cuinfer);
    tree_string(&corex, "compiler", sdk->compiler);
    tree_string(&corex, "compiler_version", survey->compilers.device_version);
    tree_string(&corex, "compiler_language", survey->compilers.device_language);
    tree_strings(&corex, "cards", &survey->cards.names);
    tree_string(&corex, "driver_version", survey->cards.driver_version);
    tree_strings(&corex, "architectures", &survey->cards.architectures);
    tree_string(&corex, "architectures_reason", survey->cards.reason);
    struct tree roots = tree_array(&corex, "roots");
    for (size_t i = 0; i < sdk->roots.count; i++) {
        struct tree root = tree_object(&roots, NULL);
        tree_string(&root, "path", sdk->roots.items[i].path);
        tree_string(&root, "version", sdk->roots.items[i].version);
        tree_string(&root, "fault", sdk->roots.items[i].fault);
        tree_close(&root);
    }
    tree_close(&roots);
    tree_close(&corex);
}

static void data_of_python(struct tree *top, const struct python *python) {
    struct tree tree = tree_object(top, "python");
    tree_bool(&tree, "found", !python->problem);
    tree_string(&tree, "reason", python->problem);
    tree_string(&tree, "executable", python->executable);
    tree_string(&tree, "version", python->version);
    tree_string(&tree, "include_dir", python->include_dir);
    tree_string(&tree, "library", python->library);
    tree_close(&tree);
}

static struct tree open_package(struct tree *top, const char *name, const struct package *package,
                                const char *reason) {
    struct tree tree = tree_object(top, name);
    tree_bool(&tree, "found", !reason);
    tree_string(&tree, "reason", reason);
    tree_string(&tree, "root", package->root);
    tree_string(&tree, "version", package->version);
    tree_string(&tree, "full_version", package->full_version);
    tree_string(&tree, "python_path", package->needs_path);
    tree_bool(&tree, "imports", package->imports);
    tree_string(&tree, "import_error", package->import_error);
    return tree;
}

static void data_of_torch(struct tree *top, const struct python *python) {
    struct tree torch = open_package(top, "torch", &python->torch, python->torch.problem);
    tree_string(&torch, "cxx11_abi", python->torch_abi);
    tree_string(&torch, "cxx_standard", python->torch_standard);
    tree_string(&torch, "optional", python->torch_optional);
    tree_string(&torch, "python_reason", python->bindings_problem);
    tree_bool(&torch, "has_cuda", python->torch_has_cuda);
    tree_strings(&torch, "ops", &python->torch_ops);
    tree_close(&torch);
}

static void data_of_libraries(struct tree *ixformer, const struct vendor *vendor) {
    struct tree libraries = tree_array(ixformer, "libraries");
    for (size_t i = 0; i < vendor->libraries.count; i++) {
        const struct vendor_library *library = &vendor->libraries.items[i];
        struct tree entry = tree_object(&libraries, NULL);
        tree_string(&entry, "path", library->path);
        tree_integer(&entry, "size", library->size);
        tree_integer(&entry, "exports", (long long)library->exports);
        tree_bool(&entry, "has_api", vendor_links(vendor, library->path));
        tree_string(&entry, "defect", library->defect);
        tree_close(&entry);
    }
    tree_close(&libraries);
}

static void data_of_symbols(struct tree *ixformer, const struct prospects *prospects) {
    struct tree symbols = tree_array(ixformer, "symbols");
    for (size_t i = 0; i < prospects->table.candidates.count; i++) {
        const struct table_candidate *candidate = prospects->table.candidates.items[i];
        const struct plan_answer *answer = &prospects->answers[i];
        if (!answer->mangled)
            continue;
        struct tree entry = tree_object(&symbols, NULL);
        tree_string(&entry, "op", candidate->op->name);
        tree_string(
            &entry, "signature",
            arena_printf(ixformer->arena, "%s%s", candidate->function, candidate->parameters));
        tree_string(&entry, "mangled", answer->mangled);
        tree_string(&entry, "library", answer->library);
        tree_bool(&entry, "unproven", candidate->readings.count > 0);
        tree_close(&entry);
    }
    tree_close(&symbols);
}

static void data_of_ixformer(struct tree *top, const struct survey *survey) {
    const struct vendor *vendor = &survey->vendor;
    struct tree ixformer = open_package(top, "ixformer", &survey->python.ixformer, vendor->reason);
    tree_string(&ixformer, "api", vendor->api);
    tree_string(&ixformer, "cxx11_abi", vendor->abi);
    tree_bool(&ixformer, "needs_python", vendor->needs_python);
    tree_strings(&ixformer, "runtime_dirs", &vendor->runtime_dirs);
    tree_string(&ixformer, "load_error", vendor->load_problem);
    data_of_libraries(&ixformer, vendor);
    data_of_symbols(&ixformer, &survey->prospects);
    tree_strings(&ixformer, "exports", &vendor->exports);
    tree_strings(&ixformer, "functions", &survey->python.functions);
    tree_close(&ixformer);
}

static void data_of_decision(struct tree *ops, const struct prospects *prospects,
                             const struct plan_decision *decision) {
    const struct table_candidate *pick = plan_pick(decision);
    struct plan_answer answer = pick ? prospects->answers[pick->index] : (struct plan_answer){0};
    struct strings fallbacks = plan_fallbacks(ops->arena, decision);
    struct tree op = tree_object(ops, decision->op->name);
    tree_string(&op, "tier", decision->op->tier->name);
    tree_string(&op, "provider", prospects_provider(decision));
    tree_string(&op, "symbol", pick ? pick->function : NULL);
    tree_string(&op, "mangled", answer.mangled);
    tree_string(&op, "library", answer.library);
    tree_strings(&op, "fallbacks", &fallbacks);
    struct tree rejected = tree_array(&op, "rejected");
    for (size_t i = 0; i < decision->rejected.count; i++) {
        struct tree entry = tree_object(&rejected, NULL);
        tree_string(&entry, "provider", decision->rejected.items[i].name);
        tree_string(&entry, "reason", decision->rejected.items[i].reason);
        tree_close(&entry);
    }
    tree_close(&rejected);
    tree_string(&op, "next", prospects_next_step(prospects, decision));
    tree_close(&op);
}

void show_data(struct arena *arena, struct output *output, const struct survey *survey) {
    struct tree top = {.arena = arena, .output = output, .path = ""};
    tree_string(&top, "conclusion", survey->conclusion);
    data_of_corex(&top, survey);
    data_of_python(&top, &survey->python);
    data_of_torch(&top, &survey->python);
    data_of_ixformer(&top, survey);
    struct tree ops = tree_object(&top, "ops");
    const struct plan *plan = &survey->prospects.plan;
    for (size_t i = 0; i < plan->decisions.count; i++)
        data_of_decision(&ops, &survey->prospects, &plan->decisions.items[i]);
    tree_close(&ops);
}
