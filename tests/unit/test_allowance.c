/* Limits as read from a made-up /proc and /sys. */
#include "unit.h"

#include "util/files.h"
#include "util/text.h"
#include "worker/device/cpu/cgroup_limits.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void put(const char *root, const char *relative, const char *text)
{
    char *path = format_text("%s/%s", root, relative);
    char *slash = strrchr(path, '/');
    *slash = '\0';
    assert_true(make_folders(path));
    *slash = '/';
    assert_true(replace_file(path, text, strlen(text)));
    free(path);
}

static int make_root(void **state)
{
    *state = format_text("%s/perflab-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    if (!mkdtemp(*state))
        return 1;
    put(*state, "proc/meminfo", "MemTotal:  9000 kB\nMemAvailable:    8000 kB\n");
    return 0;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static int remove_root(void **state)
{
    const int result = nftw(*state, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

static void without_groups_only_the_kernel_limits(void **state)
{
    assert_true(isinf(allowed_processors(*state)));
    assert_near(allowed_free_bytes(*state), 8000 * 1024, 0);
}

static void an_ancestor_binds_in_version_2(void **state)
{
    put(*state, "proc/self/cgroup", "0::/job/step\n");
    put(*state, "sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
    put(*state, "sys/fs/cgroup/job/step/memory.max", "max\n");
    put(*state, "sys/fs/cgroup/job/cpu.max", "250000 100000\n");
    put(*state, "sys/fs/cgroup/job/memory.max", "5000000\n");
    put(*state, "sys/fs/cgroup/job/memory.stat", "anon 1000000\nfile 3000000\n");
    assert_near(allowed_processors(*state), 2.5, 0);
    assert_near(allowed_free_bytes(*state), 4000000, 0);
}

static void a_container_sees_its_version_1_group_at_the_root(void **state)
{
    put(*state, "proc/self/cgroup", "5:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f\n");
    put(*state, "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
    put(*state, "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put(*state, "sys/fs/cgroup/memory/memory.limit_in_bytes", "3000000\n");
    put(*state, "sys/fs/cgroup/memory/memory.stat", "cache 5\ntotal_rss 500000\n");
    assert_near(allowed_processors(*state), 4, 0);
    assert_near(allowed_free_bytes(*state), 2500000, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_root, remove_root)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(without_groups_only_the_kernel_limits),
        TEST(an_ancestor_binds_in_version_2),
        TEST(a_container_sees_its_version_1_group_at_the_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
