#include "probe/questions.h"

question_function *question_named(const char *step) {
    static const struct {
        const char *name;
        question_function *answer;
    } questions[] = {
        {"device-options", answer_device_options},
        {"host-definitions", answer_host_definitions},
        {"host-hardening", answer_host_hardening},
        {"host-warnings", answer_host_warnings},
        {"nvcc-architectures", answer_nvcc_architectures},
        {"nvcc-library-folders", answer_nvcc_library_folders},
        {"pybind11-tags", answer_pybind11_tags},
        {"torch-architectures", answer_torch_architectures},
    };
    for (size_t i = 0; i < COUNT_OF(questions); i++)
        if (string_equal(step, questions[i].name))
            return questions[i].answer;
    return NULL;
}

void question_set(struct job *job, const char *name, const char *value) {
    job_return(job, "answer_", name, value);
}

void question_set_list(struct job *job, const char *name, const struct strings *items) {
    question_set(job, name, strings_join(job->arena, items, ";"));
}
