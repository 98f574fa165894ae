#include "judge/store.h"

#include "common/child.h"
#include "common/path.h"
#include "core/profile_text.h"
#include "judge/earlier.h"
#include "judge/profile_lines.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

// Every user of the bridge must be able to read an installed profile, whatever root's umask is.
static void make_folders(struct arena *arena, const char *folder) {
    size_t length = strlen(folder);
    for (size_t end = 1; end <= length; end++) {
        const char *part = arena_copy(arena, folder, end);
        if (strchr("/", folder[end]) && mkdir(part, 0755) == 0)
            chmod(part, 0755);
    }
}

const char *store_locate(struct trial *trial) {
    const struct options *options = trial->options;
    if (options->no_profile)
        return NULL;
    const char *path = options->output ? options->output : PROFILE_FILE_NAME;
    if (options->install) {
        path = trial->install_path;
        if (!path)
            give_up("the bridge cannot tell where its configuration folder is. Use --output");
        make_folders(trial->arena, path_folder(trial->arena, path));
    }
    // If the path is a symbolic link, replace its target and keep the link.
    const char *real = path_real(trial->arena, path);
    struct stat link;
    if (!real && lstat(path, &link) == 0)
        give_up("%s is a link whose target is not there, and may hold verdicts. Bring the target "
                "back, or remove the link",
                path);
    path = real ? real : path_absolute(trial->arena, path);
    const char *folder = path_folder(trial->arena, path);
    if (access(path_join(trial->arena, folder, "."), W_OK) != 0)
        give_up("the profile cannot be written to %s: %s. Choose a file with --output, or pass "
                "--no-profile",
                folder, strerror(errno));
    return path;
}

// Sets `is_damaged`, and otherwise does as store_load.
static const char *load_file(struct trial *trial, const char *path, bool *is_damaged) {
    *is_damaged = false;
    if (access(path, F_OK) != 0)
        return NULL;
    struct profile profile = profile_read(trial->arena, path);
    if (profile.fault == PROFILE_FOREIGN || profile.fault == PROFILE_UNREADABLE)
        give_up("%s is left as it is, because %s. Remove it, or choose another with --output", path,
                profile.reason);
    *is_damaged = profile.fault == PROFILE_DAMAGED;
    if (*is_damaged) {
        size_t wrong = earlier_salvage(trial, &profile);
        return arena_printf(trial->arena,
                            "%s will be replaced, because %s. Only its %zu readable verdict%s of "
                            "wrong and its refused sizes are taken over, and the file is kept "
                            "beside the new one with .damaged after its name.",
                            path, profile.reason, wrong, string_plural(wrong));
    }
    const char *retry = earlier_adopt(trial, &profile);
    return *retry ? arena_printf(trial->arena, "In %s, %s.", path, retry) : NULL;
}

const char *store_load(struct trial *trial, const char *path) {
    bool is_damaged = false;
    return load_file(trial, path, &is_damaged);
}

// While a temporary file has a name, a signal must not end the trial. Returns the mask to restore.
static sigset_t hold_signals(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

// Closes a new file, and removes it unless it `is_written` and reaches the disk. Keeps errno.
static bool finish_new_file(int descriptor, const char *path, bool is_written, mode_t mode) {
    is_written = is_written && fchmod(descriptor, mode) == 0 && fsync(descriptor) == 0;
    int error = errno;
    close(descriptor);
    if (!is_written)
        unlink(path);
    errno = error;
    return is_written;
}

// `pattern` ends in XXXXXX, and becomes the new file's name.
static bool write_new_file(char *pattern, const char *text, mode_t mode) {
    int descriptor = mkostemp(pattern, O_CLOEXEC);
    return descriptor >= 0 &&
           finish_new_file(descriptor, pattern,
                           dprintf(descriptor, "%s", text) == (int)strlen(text), mode);
}

// Copies the file to PATH.damaged, or to PATH.damaged.2 and so on: an earlier copy may hold a
// verdict that this one has lost.
static bool keep_damaged_file(struct arena *arena, const char *path, const struct stat *facts) {
    const char *name = arena_printf(arena, "%s.damaged", path);
    int copy = -1;
    for (int number = 2; (copy = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0;
         number++) {
        if (errno != EEXIST)
            return false;
        name = arena_printf(arena, "%s.damaged.%d", path, number);
    }
    int original = open(path, O_RDONLY | O_CLOEXEC);
    bool is_copied =
        original >= 0 && sendfile(copy, original, NULL, (size_t)facts->st_size) == facts->st_size;
    if (original >= 0)
        close(original);
    return finish_new_file(copy, name, is_copied, facts->st_mode & 0777);
}

const char *store_save(struct trial *trial, const char *path) {
    // Another trial may have added to the file meanwhile.
    int folder = open(path_folder(trial->arena, path), O_RDONLY | O_CLOEXEC);
    flock(folder, LOCK_EX);
    bool is_damaged = false;
    load_file(trial, path, &is_damaged);
    struct stat old = {0};
    mode_t mode = stat(path, &old) == 0 ? old.st_mode & 0777 : 0644;
    char *temporary = arena_printf(trial->arena, "%s.XXXXXX", path);
    const char *problem = NULL;
    const char *text = profile_compose(trial, OPERATOR_COUNT);
    sigset_t before = hold_signals();
    if (!write_new_file(temporary, text, mode)) {
        problem = strerror(errno);
    } else if ((is_damaged && !keep_damaged_file(trial->arena, path, &old)) ||
               rename(temporary, path) != 0) {
        problem = strerror(errno);
        unlink(temporary);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (folder >= 0)
        close(folder);
    return problem;
}

// Workers inherit the descriptor, so it must lie above those that child_run replaces.
static int open_unnamed_file(struct arena *arena, const char *folder) {
    char *path = arena_printf(arena, "%s/ixbridge-trial.XXXXXX", folder);
    sigset_t before = hold_signals();
    int first = mkstemp(path);
    if (first >= 0)
        unlink(path);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (first < 0)
        return -1;
    int descriptor = fcntl(first, F_DUPFD, CHILD_REPLY_FD + 1);
    close(first);
    return descriptor;
}

int store_for_stages(const struct trial *trial, enum operator_id op) {
    const char *folders[] = {getenv("TMPDIR"), "/tmp", "."};
    const char *text = profile_compose(trial, op);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        int descriptor =
            folders[i] && *folders[i] ? open_unnamed_file(trial->arena, folders[i]) : -1;
        if (descriptor < 0)
            continue;
        if (dprintf(descriptor, "%s", text) == (int)strlen(text))
            return descriptor;
        close(descriptor);
    }
    give_up("no temporary file can be written: %s. Set TMPDIR", strerror(errno));
}
